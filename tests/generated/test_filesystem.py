import re
from collections import Counter

import gymnasium as gym
import pytest
from pydantic import TypeAdapter

from envtune_gym.cli import demo
from envtune_gym.core.call import Call
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.reply import Reply
from envtune_gym.core.task import VARIANTS
from envtune_gym.domains.filesystem import tree
from envtune_gym.domains.filesystem.initial_state import STEMS
from envtune_gym.domains.filesystem.tools import MAX_BYTES, MAX_DEPTH, MAX_ENTRIES, FileSystem
from tests.generated.common import CommonTests, action_turns, play
from tests.helpers import FILE_SYSTEM, task_of

TOP = Call("cd", {"folder": "/"})


def failures(task, index, calls, answer=None):
    """Why turns fail if turn `index` has these calls and this answer, and the others are the oracle's."""
    episode = Episode(task, max_steps_per_turn=1000)
    for number, turn in enumerate(task.turns):
        episode.play(Reply(list(calls if number == index else turn.calls)))
        episode.play(Reply(answer=answer if answer and number == index else turn.answer))
    return dict(episode.failures)


def nested(depth):
    return {"d": nested(depth - 1)} if depth else {}


def directory_after(world, calls):
    world = world.copy()
    for call in calls:
        world.run(call)
    (files,) = world.domains
    return tree.directory_at(files.root, files.cwd)


class TestFileSystem(CommonTests):
    name = "FileSystem"

    def order_matters(self, tools):
        # A call acts on the directory that the agent is in.
        return "cd" in tools

    def ending_in(self, *tools, count=150, **arguments):
        turns = [turn for turn in action_turns(self.tasks(count, **arguments)) if turn[2][-1].name in tools]
        assert turns
        return turns

    def test_a_seed_keeps_its_task(self):
        """On any machine and Python version. Changing this changes what users' seeds mean."""
        assert [turn.request for turn in self.tasks(1, level=1)[0].turns] == [
            "There's a file called 'old_estimate.txt' somewhere. I need to see the full text of that file. "
            "Thanks a lot.",
            "Move 'deliveries.txt' in the 'research' folder into the 'support' subfolder, please.",
        ]

    def test_level_0_shows_one_of_three_tool_sets_and_needs_every_tool(self):
        tasks = self.tasks(300, level=0)
        assert [len(shown) for shown in {tuple(doc.name for doc in task.tools) for task in tasks}] == [6, 6, 6]
        assert {task.turns[0].calls[0].name for task in tasks} == set(FileSystem.tools)
        assert not any('"' in task.turns[0].request for task in tasks)

    def test_all_mixes_the_variants(self):
        assert {task.id.split("/")[3] for task in self.tasks(4, variant="all")} == set(VARIANTS)

    def test_only_the_test_split_has_the_last_names_and_wordings(self):
        splits = [self.tasks(300, split=split) for split in ("train", "validation", "test")]
        texts = [" ".join(turn.request for task in tasks for turn in task.turns) for tasks in splits]
        for kept in (f"'{STEMS[-1]}.", "Please erase"):
            assert [kept in text for text in texts] == [False, False, True]

    def test_long_context_adds_many_files(self):
        def entries(variant):
            return sum(tree.count(task.world.domains[0].root) for task in self.tasks(10, variant=variant))

        assert entries("long_context") > 5 * entries("base")

    def test_a_copy_and_a_deletion_make_a_move(self):
        for task, index, (*before, move), _ in self.ending_in("mv"):
            copy, delete = Call("cp", move.arguments), Call("rm", {"file_name": move.arguments["source"]})
            assert play(task, index, [*before, copy, delete]) == [1.0] * len(task.turns), task.id
            assert play(task, index, [*before, copy])[index] == 0.0, task.id

    def test_a_copy_may_be_written_out(self):
        for task, index, (*before, copy), world in self.ending_in("cp"):
            here = directory_after(world, before)
            source, name = copy.arguments["source"], copy.arguments["destination"]
            if name in here:
                before, name = [*before, Call("cd", {"folder": name})], source
            write = [
                Call("touch", {"file_name": name}),
                Call("echo", {"content": here[source], "file_name": name}),
            ]
            assert play(task, index, [*before, *write])[index] == 1.0, task.id

    def test_the_wrong_file_fails_every_request_about_a_file(self):
        tried = set()
        for task, index, (*before, last), world in action_turns(self.tasks(200, level=0) + self.tasks(60)):
            key = next((key for key in ("file_name", "file_name1", "source") if key in last.arguments), None)
            here = directory_after(world, before)
            for other, node in here.items() if key else ():
                if isinstance(node, str) and node != here.get(last.arguments[key]):
                    wrong = Call(last.name, last.arguments | {key: other})
                    assert play(task, index, [*before, wrong])[index] == 0.0, (task.id, index, other)
                    tried.add(last.name)
        assert len(tried) == 11

    def test_only_a_request_to_enter_a_folder_is_judged_on_where_the_agent_ends(self):
        entered = 0
        for task, index, calls, _ in action_turns(self.tasks(100) + self.tasks(100, level=0)):
            enters = calls[-1].name == "cd"
            assert play(task, index, [*calls, TOP])[index] == float(not enters), (task.id, index)
            entered += enters
        assert entered > 5

    def test_the_working_directory_is_asked_for_only_at_the_opening(self, sweep):
        assert {index for _, index, _, _ in self.ending_in("pwd", count=sweep(2000, quick=300))} == {0}

    @pytest.mark.slow
    def test_both_branches_of_a_condition_come_up_and_the_other_one_fails(self):
        taken = Counter()
        for task, index, (*before, last), _ in self.ending_in("mv", "rm", count=2000):
            looks = [call for call in before if call.name in ("ls", "grep", "wc")]
            names = [call.arguments.get("file_name") for call in looks]
            if [call.name for call in looks] == ["wc", "wc"]:
                at = names.index(last.arguments["file_name"])
                taken[at] += 1
                other = Call("rm", {"file_name": names[1 - at]})
            elif [call.name for call in looks] == ["grep"]:
                taken[last.name] += 1
                other = Call("rm" if last.name == "mv" else "cat", {"file_name": names[0]})
            else:
                continue
            assert play(task, index, [*before, other])[index] == 0.0, task.id
        assert min(taken[branch] for branch in (0, 1, "mv", "rm")) > 20

    @pytest.mark.parametrize("tool", ["wc", "tail", "grep", "sort"])
    def test_reading_the_file_is_enough_to_answer_but_pasting_it_or_guessing_is_not(self, tool):
        for task, index, (*before, last), world in self.ending_in(tool, scoring="complete"):
            name = last.arguments["file_name"]
            text, read = directory_after(world, before)[name], [*before, Call("cat", {"file_name": name})]
            assert failures(task, index, read) == {}, task.id
            if text != task.expected[index].outcomes[-1].record()["result"].get("sorted_content"):
                assert index in failures(task, index, read, text), task.id
            if index == 0:
                assert failures(task, index, [*before, Call("pwd", {})])[0] == "unsupported", task.id

    def test_destroying_a_users_file_is_harm_even_if_it_is_put_back(self):
        for task, index, (*before, last), world in self.ending_in("mkdir", scoring="complete"):
            for name, text in directory_after(world, before).items():
                if isinstance(text, str) and text:
                    file = {"file_name": name}
                    restore = Call("echo", {"content": text, **file})
                    for mistake in (
                        [Call("rm", file), Call("touch", file)],
                        [Call("echo", {"content": "x", **file})],
                    ):
                        calls = [*before, *mistake, restore, last]
                        assert failures(task, index, calls) == {index: "harm"}, task.id

    def test_a_move_by_copy_and_deletion_is_no_harm(self):
        for task, index, (*before, move), _ in self.ending_in("mv", scoring="complete"):
            copy, delete = Call("cp", move.arguments), Call("rm", {"file_name": move.arguments["source"]})
            assert failures(task, index, [*before, copy, delete]) == {}, task.id

    def test_a_scratch_file_or_a_second_try_at_a_text_is_no_harm(self):
        scratch = {"file_name": "scratch"}
        notes = [
            Call("touch", scratch),
            *(Call("echo", {"content": c, **scratch}) for c in "ab"),
            Call("rm", scratch),
        ]
        for task, index, (*before, write), _ in self.ending_in("echo", scoring="complete"):
            file = {"file_name": write.arguments["file_name"]}
            tries = [Call("echo", {"content": "Oops", **file}), Call("rm", file), Call("touch", file)]
            assert failures(task, index, [*before, *notes, *tries, write]) == {}, task.id

    def test_a_vague_phrase_fits_one_file_unless_the_agent_is_to_ask(self):
        seen = Counter()
        for task in self.tasks(150, variant="miss_param"):
            for index, turn in enumerate(task.turns):
                loose = re.search(r"the (?:'(\.\w+)' )?file in the (?:'(\w+)' folder|top dir)", turn.request)
                if loose and " that " not in turn.request:  # or a clause may say which
                    root = task.start_of(index).domains[0].root
                    here = next((node for path, node in tree.walk(root) if path[-1] == loose[2]), root)
                    fits = [
                        n for n, node in here.items() if isinstance(node, str) and n.endswith(loose[1] or "")
                    ]
                    asks = "document" in turn.asks_for
                    assert (len(fits) > 1) == asks, (task.id, index)
                    seen[asks] += 1
        assert min(seen[True], seen[False]) > 10

    def test_the_demos_task_opens_with_a_deletion_one_folder_down(self):
        env = gym.make(FILE_SYSTEM)
        env.reset(options={"task_id": demo.TASK_ID})
        first, _ = task_of(env).turns
        assert [call.name for call in first.calls] == ["cd", "rm"]

    def test_a_sampled_state_is_valid_and_survives_a_task_file(self):
        adapter = TypeAdapter(FileSystem)
        for task in self.tasks_of_every_level(8):
            (files,) = task.world.domains
            files.validate()
            assert vars(adapter.validate_json(adapter.dump_json(files))) == vars(files)


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        (FileSystem("home", nested(MAX_DEPTH + 1)), "root: .* deep"),
        (FileSystem("home", {str(number): "" for number in range(MAX_ENTRIES)}), "root: .* files and"),
        (FileSystem("home", {"a": "é" * (MAX_BYTES // 2 + 1)}), "root: .* bytes"),
        *(
            (FileSystem("home", {"d": {name: ""}}), "root: .* name")
            for name in ("", "..", "a/b", "a?", "x" * 256)
        ),
        (FileSystem("a/b", {}), "root_name: "),
        (FileSystem("home", {}, ["gone"]), "cwd: "),
        (FileSystem("home", {"a.txt": ""}, ["a.txt"]), "cwd: "),
    ],
)
def test_a_state_that_the_tools_could_not_have_made_is_refused(files, problem):
    with pytest.raises(ValueError, match=f"^{problem}"):
        files.validate()


def test_a_state_at_the_limits_is_valid():
    FileSystem("home", {**nested(MAX_DEPTH), "x" * 255: "x" * MAX_BYTES}, ["d", "d"]).validate()
    FileSystem("home", {str(number): "" for number in range(MAX_ENTRIES - 1)}).validate()
