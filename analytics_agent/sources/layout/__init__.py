"""Which rows are the table: titles, header, body and tail."""
