"""Registers `EnvTune/FileSystem-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.filesystem import bridges, changes, conditions, follow_ups, lookups
from envtune_gym.domains.filesystem.scene import FileScene
from envtune_gym.domains.filesystem.tools import FileSystem
from envtune_gym.domains.filesystem.worlds import remark

register(
    "FileSystem",
    FileSystem,
    sample=FileScene,
    hints=Path(__file__).with_name("hints.toml"),
    requests=(
        lookups.where_am_i,
        lookups.enter_folder,
        lookups.list_folder,
        lookups.disk_usage,
        lookups.search_names,
        lookups.read_file,
        lookups.read_lost_file,
        lookups.last_lines,
        lookups.matching_lines,
        lookups.sorted_lines,
        lookups.count_in_file,
        lookups.compare_versions,
        changes.create_folder,
        changes.create_file,
        changes.overwrite_file,
        changes.write_new_file,
        changes.record_count,
        changes.rename_file,
        changes.duplicate_file,
        changes.move_into_folder,
        changes.copy_into_folder,
        changes.move_into_new_folder,
        changes.delete_file,
        changes.delete_empty_folder,
        conditions.delete_shorter,
        conditions.keep_if_mentioned,
        conditions.rename_by_content,
        conditions.gather_by_extension,
    ),
    follow_ups=(
        follow_ups.same_for_another,
        follow_ups.save_count,
        follow_ups.save_line,
        follow_ups.delete_older,
        follow_ups.fill_new_folder,
        follow_ups.list_there,
    ),
    tool_sets=(
        ("pwd", "ls", "cd", "du", "mkdir", "rmdir"),
        ("cat", "tail", "grep", "sort", "wc", "diff"),
        ("find", "touch", "echo", "mv", "cp", "rm"),
    ),
    remark=remark,
    provides=(bridges.length_of_file, bridges.last_line, bridges.amount_due, bridges.address),
    uses=(bridges.save_report, bridges.overwrite_with_value, bridges.that_many_lines),
)
