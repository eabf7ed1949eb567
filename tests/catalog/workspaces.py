"""Small workspaces, written in a line or two."""

import csv

from analytics_agent.catalog.records import TableProfile


def write(folder, name, header, rows):
    path = folder / f"{name}.csv"
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(), *rows])


def outlines(**tables):
    return {name: TableProfile.unread(name, columns.split()) for name, columns in tables.items()}


def by_table(reply):
    return {source["table"]: source for source in reply["sources"]}


def arrows(joins):
    return {f"{join['from']} > {join['to']}" for join in joins}
