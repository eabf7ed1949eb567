"""From a sentence's tokens and one result to the cells that each figure stands for."""
