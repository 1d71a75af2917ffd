"""Registers `EnvTune/FileSystem-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.filesystem.initial_state import remark
from envtune_gym.domains.filesystem.requests import browsing, deleting, mixed, moving, reading, writing
from envtune_gym.domains.filesystem.scene import FileScene
from envtune_gym.domains.filesystem.tools import FileSystem

register(
    "FileSystem",
    FileSystem,
    sample=FileScene,
    hints=Path(__file__).with_name("hints.toml"),
    requests=(
        browsing.where_am_i,
        browsing.enter_folder,
        browsing.list_folder,
        browsing.disk_usage,
        browsing.search_names,
        reading.read_file,
        reading.find_and_read_file,
        reading.last_lines,
        reading.matching_lines,
        reading.sorted_lines,
        reading.count_in_file,
        reading.compare_versions,
        writing.create_folder,
        writing.create_file,
        writing.overwrite_file,
        writing.write_new_file,
        writing.count_into_new_file,
        moving.rename_file,
        moving.duplicate_file,
        moving.move_into_folder,
        moving.copy_into_folder,
        moving.move_into_new_folder,
        deleting.delete_file,
        deleting.delete_empty_folder,
        deleting.delete_shorter,
        deleting.move_or_delete,
        moving.rename_by_content,
        moving.move_by_extension,
    ),
    follow_ups=(
        reading.same_for_another,
        writing.save_count,
        writing.save_line,
        deleting.delete_older,
        moving.move_into_that_folder,
        browsing.list_that_folder,
    ),
    tool_sets=(
        ("pwd", "ls", "cd", "du", "mkdir", "rmdir"),
        ("cat", "tail", "grep", "sort", "wc", "diff"),
        ("find", "touch", "echo", "mv", "cp", "rm"),
    ),
    remark=remark,
    provides=(mixed.length_of_file, mixed.last_line, mixed.amount_due, mixed.address),
    uses=(mixed.save_report, mixed.overwrite_with_value, mixed.that_many_lines),
)
