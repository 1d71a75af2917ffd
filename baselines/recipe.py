"""A recipe holds every setting of a training run. `recipe_files` reads it."""

from typing import Annotated, Literal, Self

import tomli_w
from pydantic import Field, model_validator

from envtune_gym.agents.settings import AnyCase, EnvSettings, Keyword, Reward, Sampling, Settings, TrainingAids

FORMAT = 1


class Model(Settings):
    """What to train. A `lora_rank` of 0 trains every weight; `lora_layers` of 0 adapts every layer.

    Attributes:
        bf16: Hold the frozen weights in bfloat16, where the chip computes in it.
    """

    name: str = ""
    lora_rank: int = Field(default=0, ge=0)
    lora_layers: int = Field(default=0, ge=0)
    bf16: bool = False

    @model_validator(mode="after")
    def _check_bf16(self) -> Self:
        if self.bf16 and not self.lora_rank:
            raise ValueError(
                "bf16 is for the frozen weights under an adapter, so set lora_rank or leave it out"
            )
        return self


class Hardware(Settings):
    """What a recipe is written for. `--dry-run` checks that it fits, and `--launch` starts its processes.

    Attributes:
        gpu_memory: Of each GPU, in GB.
        fsdp: Share the weights, gradients and optimizer among the GPUs. Otherwise each holds all of them.
    """

    gpus: int = Field(default=1, ge=1)
    gpu_memory: float | None = Field(default=None, gt=0)
    fsdp: bool = False

    @property
    def shards(self) -> int:
        return self.gpus if self.fsdp else 1


class WarmUp(Settings):
    """How `legacy/` pretrains a tiny model, on the recipe's envs and `other_envs`, if `model.name` is empty."""

    steps: int = Field(ge=1)
    other_envs: list[str] = Field(default_factory=list)
    layers: int = Field(default=3, ge=2)
    width: int = Field(default=96, ge=32, multiple_of=32)
    learning_rate: float = Field(default=2e-3, gt=0)
    seed: int = Field(default=0, ge=0, lt=2**32)


class Training(Settings):
    """GRPO's settings. The defaults are the paper's; the manual explains each."""

    steps: int = Field(ge=1)
    method: Annotated[Literal["grpo", "sft"], AnyCase] = "grpo"
    reward: Reward = "progress"
    call_discount: float = Field(default=1.0, gt=0, le=1)
    answer_loss: bool = True
    hints: bool = True
    distil_hints: bool = False
    tasks_per_step: int = Field(default=32, ge=1)
    group_size: int = Field(default=16, ge=2)
    guided: bool = False
    rollout_batch: int = Field(default=32, ge=1)
    micro_batch: int = Field(default=4, ge=1)
    shared_prompts: bool = True
    updates_per_batch: int = Field(default=1, ge=1)
    optimizer: Annotated[Literal["adamw", "muon"], AnyCase] = "adamw"
    learning_rate: float = Field(default=1e-6, gt=0)
    schedule: Annotated[Literal["constant", "linear", "cosine"], AnyCase] = "constant"
    kl_weight: float = Field(default=0.1, ge=0)
    clip_low: float = Field(default=0.2, gt=0, lt=1)
    clip_high: float = Field(default=0.28, gt=0)
    entropy_bonus: float = Field(default=0.001, ge=0)
    max_grad_norm: float = Field(default=1.0, gt=0)
    task_choice: Annotated[Literal["weights", "edge"], AnyCase] = "weights"
    checkpoint_every: int = Field(default=5, ge=0)
    trackers: list[Keyword] = Field(default_factory=list)
    vllm_memory: float = Field(default=0.0, ge=0, lt=1)
    vllm_sleep: bool = False

    @model_validator(mode="after")
    def _check_method(self) -> Self:
        if self.method == "sft" and (self.updates_per_batch > 1 or self.task_choice == "edge"):
            raise ValueError(
                'updates_per_batch and task_choice are for GRPO, so leave them out of an "sft" run'
            )
        return self

    @property
    def distils(self) -> bool:
        return self.distil_hints and self.hints

    @property
    def imitates(self) -> bool:
        """Whether an episode's advantage is its reward. A baseline would cancel help that a group shares."""
        return self.guided or self.distils

    @property
    def episodes_per_step(self) -> int:
        return self.tasks_per_step * (1 if self.method == "sft" else self.group_size)


class Source(EnvSettings):
    """One env of a mix. What it leaves out comes from the recipe's `env`."""

    id: str = ""
    weight: float = Field(default=1.0, gt=0)


class Stage(TrainingAids):
    """One stage of a curriculum. What it leaves out comes from `training` and `env`."""

    name: str = Field(min_length=1)
    min_steps: int = Field(default=0, ge=0)
    max_steps: int | None = Field(default=None, ge=1)
    reward: Reward | None = None
    hints: bool | None = None
    tasks_per_step: int | None = Field(default=None, ge=1)
    guided: bool | None = None
    answer_loss: bool | None = None
    learning_rate: float | None = Field(default=None, gt=0)
    variant: Keyword | None = None
    level: int | None = None
    min_turns: int | None = None
    max_steps_per_turn: int | None = None

    @model_validator(mode="after")
    def _check_steps(self) -> Self:
        if self.max_steps and self.min_steps > self.max_steps:
            raise ValueError("min_steps can't be above max_steps")
        return self


class Validation(Settings):
    """Validation is greedy and has no hints. It runs once in `every` steps, or never if that is 0.

    The settings from `patience` on are arguments of `StageController`.
    """

    every: int = Field(default=0, ge=0)
    tasks: int = Field(default=64, ge=1)
    patience: int = Field(default=3, ge=1)
    min_gain: float = Field(default=0.01, ge=0)
    window: int = Field(default=10, ge=1)
    tolerance: float = Field(default=0.5, ge=0)


class Evaluation(Settings):
    """The test before and after training, which has no hints. With 0 `tasks` there is none.

    Attributes:
        sampled: Play each task at temperature 1 too, and not only greedily.
        env: What to test on, in place of the envs of training.
    """

    tasks: int = Field(default=128, ge=0)
    split: Keyword = "test"
    batch_size: int = Field(default=32, ge=1)
    sampled: bool = True
    env: EnvSettings | None = None

    @property
    def decodings(self) -> dict[str, float]:
        """The temperature of each way of decoding. Each task is played once in each."""
        return {"sampled": 1.0, "greedy": 0.0} if self.sampled else {"greedy": 0.0}


class Recipe(Settings):
    """Every setting of a run."""

    format: int
    seed: int = Field(default=0, ge=0, lt=2**32)
    model: Model = Model()
    hardware: Hardware | None = None
    warm_up: WarmUp | None = None
    env: EnvSettings
    mix: list[Source] = Field(default_factory=list)
    training: Training
    stages: list[Stage] = Field(default_factory=list)
    validation: Validation = Validation()
    sampling: Sampling = Sampling()
    evaluation: Evaluation = Evaluation()

    @model_validator(mode="after")
    def _check_temperature(self) -> Self:
        if self.sampling.temperature == 0:
            raise ValueError("sampling.temperature must be above 0, or a group's episodes are all alike")
        return self

    @model_validator(mode="after")
    def _check_optimizer(self) -> Self:
        if self.training.optimizer == "muon" and not self.model.lora_rank:
            raise ValueError("Muon trains only matrices, such as an adapter's, so set model.lora_rank")
        return self

    @model_validator(mode="after")
    def _check_guided(self) -> Self:
        training = self.training
        guided = training.guided or any(stage.guided for stage in self.stages)
        if guided and (not self.model.lora_rank or training.vllm_memory or training.method == "sft"):
            raise ValueError('guided needs a model.lora_rank and the method "grpo", and can\'t use vLLM')
        return self

    @model_validator(mode="after")
    def _check_distilling(self) -> Self:
        if not self.training.distil_hints:
            return self
        # TRL corrects for vLLM's probabilities, which would all but mute the very calls that a hint prompted.
        if self.training.vllm_memory:
            raise ValueError("distil_hints can't use vLLM, so set training.vllm_memory = 0")
        if any(env.user not in (None, "scripted", "none") for env in self.envs):
            raise ValueError("distil_hints replays each episode, so the user can't be a model")
        return self

    @model_validator(mode="after")
    def _check_model(self) -> Self:
        if not self.model.name and not self.warm_up:
            raise ValueError("model.name is required, unless a [warm_up] makes the model")
        if not self.model.name and any(env.protocol == "messages" for env in self.envs):
            raise ValueError("a [warm_up] teaches a text protocol, so set env.protocol to tags or native")
        return self

    @property
    def envs(self) -> list[EnvSettings]:
        own = (source.model_dump(exclude={"weight"}, exclude_defaults=True) for source in self.mix)
        return [self.env.model_copy(update=changes) for changes in own] or [self.env]

    @property
    def held_out_envs(self) -> list[EnvSettings]:
        """The envs for validation and tests: aids such as `head_start` are off, and duplicates dropped."""
        envs, unaided = self.envs, [env.unaided for env in self.envs]
        return [own for at, own in enumerate(unaided) if own == envs[at] or own not in (*envs, *unaided[:at])]

    @property
    def test_envs(self) -> list[EnvSettings]:
        """`evaluation.env` takes from `env` only how the model is prompted, since ids differ in the rest."""
        if not (own := self.evaluation.env):
            return self.held_out_envs
        prompting = {name: getattr(own, name) or getattr(self.env, name) for name in ("protocol", "tool_docs")}
        return [own.model_copy(update=prompting).unaided]

    @property
    def warm_up_envs(self) -> list[EnvSettings]:
        others = self.warm_up.other_envs if self.warm_up else []
        return [*self.envs, *(self.env.model_copy(update={"id": other}) for other in others)]

    @property
    def curriculum(self) -> list[Stage]:
        return self.stages or [Stage(name="training")]

    def of_stage(self, index: int) -> Self:
        """The recipe with a stage's settings in place. `training.steps` bounds every stage."""
        stage = self.curriculum[index]
        given = stage.model_dump(exclude_none=True)
        training = {key: value for key, value in given.items() if key in Training.model_fields}
        training["steps"] = min(self.training.steps, stage.max_steps or self.training.steps)
        tasks = {key: value for key, value in given.items() if key in EnvSettings.model_fields}
        changes = {
            "training": self.training.model_copy(update=training),
            "env": self.env.model_copy(update=tasks),
            "mix": [source.model_copy(update=tasks) for source in self.mix],
        }
        return self.model_copy(update=changes)

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(exclude_none=True))
