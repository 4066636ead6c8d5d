"""The commands on chatbots. They import what they need, to keep start-up short."""

import typer

from gaai.ga.commands import audit, lab

app = typer.Typer()
for _command in (audit.audit, lab.lab, lab.ask):
    app.command(rich_help_panel="Studying chatbots")(_command)
