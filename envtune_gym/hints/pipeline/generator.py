"""The loop in which one model drafts hints and another judges them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from envtune_gym.agents.driver import TextEnv
from envtune_gym.core.task import Task
from envtune_gym.core.text import clip
from envtune_gym.env import episode_of
from envtune_gym.errors import UsageError
from envtune_gym.hints.builtin import builtin_pack
from envtune_gym.hints.pipeline import prompts, review
from envtune_gym.hints.pipeline.mining import Case, Group
from envtune_gym.hints.pipeline.pack_writer import Draft, PackWriter
from envtune_gym.hints.template import CATEGORIES, Hint
from envtune_gym.models.chat_user import ChatModel

# A first draft, and one for each time that a rejection goes back.
MAX_DRAFTS = 4
MIN_EXAMPLES, MAX_EXAMPLES = 3, 5
_REPLY_CHARS = 1000


@dataclass
class HintGenerator:
    """Drafts and judges hints, and saves them with a `PackWriter`.

    Attributes:
        from_scratch: Act as if our domains had no hints of their own to give as examples.
    """

    generator: ChatModel
    judge: ChatModel
    writer: PackWriter
    from_scratch: bool = False
    _envs: dict[str, TextEnv] = field(default_factory=dict, init=False)

    def work_on(self, group: Group) -> Iterator[Draft]:
        """Go on until the group has a hint or has used up its drafts. Each is saved, then yielded."""
        drafts = [draft for draft in self.writer.drafts if draft.kind == group.kind]
        while len(drafts) < MAX_DRAFTS and not (
            self.writer.has_hint(group.kind) or any(draft.approved for draft in drafts)
        ):
            draft, hint = self._draft(group, drafts)
            self.writer.add(draft, hint)
            drafts.append(draft)
            yield draft

    def _draft(self, group: Group, rejected: list[Draft]) -> tuple[Draft, Hint | None]:
        tasks = [self._task(case) for case in group.cases]
        messages = prompts.ask_for_draft(group, self._examples(group))
        for earlier in rejected:
            messages += prompts.send_back(earlier.reply, earlier.reason)
        reply = self.generator(messages)
        draft = Draft(**group.kind._asdict(), reply=_shortened(reply), approved=False, by="check", reason="")
        try:
            hint = review.with_placeholders(review.read_draft(reply), group)
            draft.reply = prompts.as_reply(hint.category, hint.hint)
            # Otherwise a rejected hint could pass by asking the judge again.
            if any(earlier.reply == draft.reply for earlier in rejected):
                raise review.Rejected("It is the same as a hint that was rejected before.")
            hint = review.check(hint, group, (call for t in tasks for turn in t.turns for call in turn.calls))
            draft.by = "judge"
            reference = tasks[0].turns[group.cases[0].turn].calls
            draft.reason = review.read_verdict(self.judge(prompts.ask_for_verdict(group, hint, reference)))
        except review.Rejected as rejection:
            draft.reason = str(rejection)
            return draft, None
        draft.approved = True
        return draft, hint

    def _examples(self, group: Group) -> list[tuple[str, Hint]]:
        """The domain's hints for other errors, over as many categories as there are. Shared ones fill up."""
        domain = group.kind.domain
        own = dict(builtin_pack(domain)) if not (domain and self.from_scratch) else {}
        own |= {code: hint for code, hint in self.writer.hints if hint.domain == domain}
        own.pop(group.kind.error, None)
        shared = {code: hint for code, hint in builtin_pack("").items() if code not in (group.kind.error, *own)}
        examples = _varied(own)[:MAX_EXAMPLES]
        return examples + _varied(shared)[: max(0, MIN_EXAMPLES - len(examples))]

    def _task(self, case: Case) -> Task:
        """The reference solution is in no log, so the task is made again."""
        settings = case.episode.env
        if settings.user not in (None, "none"):  # no model has to be loaded for that
            settings = settings.model_copy(update={"user": None})
        key = settings.model_dump_json()
        if key not in self._envs:
            self._envs[key] = settings.make("all" if settings.task_file else None)
        self._envs[key].reset(options={"task_id": case.episode.task_id})
        task = episode_of(self._envs[key]).task
        if task.turns[0].request not in (message["content"] for message in case.episode.messages[:2]):
            raise UsageError(
                f"The task {task.id} is not the one in the log. Write the log anew with this version."
            )
        return task


def _varied(hints: dict[str, Hint]) -> list[tuple[str, Hint]]:
    columns = [[item for item in hints.items() if item[1].category == category] for category in CATEGORIES]
    return [column[row] for row in range(len(hints)) for column in columns if row < len(column)]


def _shortened(reply: str) -> str:
    """A server's JSON may hold lone surrogates, which no file can."""
    return clip(reply, _REPLY_CHARS).encode(errors="replace").decode()
