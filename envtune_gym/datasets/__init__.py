"""Rows for supervised fine-tuning and preference training, made from episodes that were really played."""
