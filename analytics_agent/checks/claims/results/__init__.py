"""A cited result, understood: its measures, its labels and the filters behind them."""
