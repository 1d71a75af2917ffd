"""One self-contained HTML page about training runs, or about evaluation logs."""
