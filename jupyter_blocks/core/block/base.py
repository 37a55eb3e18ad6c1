"""`Block`: a capability with typed pins."""

from __future__ import annotations

import inspect
import os
import re
import threading
import uuid
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePath
from types import MappingProxyType
from typing import Any, NamedTuple, Self, TypeAlias

from ..errors import BlockDefinitionError, BlockExecutionError, BlockInputError, suggest
from ..firing.context import Context
from ..firing.direct import DirectHost
from ..firing.executors import Executor, GeneratorExecutor
from ..firing.host import Approver, Host
from ..firing.loop import wait_for
from ..language import base_language, catalogue, tr
from ..schemas.fields import UNSET, specs_of, title_of
from ..schemas.schema import (
    ERROR_PIN,
    BlockOutput,
    BlockOutputEntry,
    BlockSchema,
    BlockSchemaInput,
    BlockSchemaOutput,
    is_credentials,
)
from ..secrets.redaction import Values
from ..types.annotations import mentions
from .callables import name_of
from .kinds import EFFECTS, BlockCategory, BlockType, Effect
from .origins import LOOSE_MODULE_PREFIX as LOOSE_MODULE_PREFIX
from .origins import is_from_cell as is_from_cell
from .origins import is_loose as is_loose
from .origins import module_of
from .subclasses import note_class

ID_NAMESPACE = uuid.UUID("7c5d1c0e-3f0b-4b53-9a43-6d1f1a6f0b77")

Translations: TypeAlias = Mapping[str, Mapping[str, str]] | str | os.PathLike[str]


class BlockInfo(NamedTuple):
    name: str
    description: str


class BlockMeta(type):
    """Lets a notebook show a block class, as it shows an instance."""


class Block(metaclass=BlockMeta):
    """Subclass it, with `Input`, `Output` and a `run()` that yields `(pin, value)`; or use `@jb.block`.

    class ShoutBlock(Block):
        class Input(BlockSchemaInput):
            text: str = SchemaField(description="What to shout")

        class Output(BlockSchemaOutput):
            loud: str = SchemaField(description="The text in capitals")

        async def run(self, input_data, **kwargs):
            yield "loud", input_data.text.upper()
    """

    # A class may set these in its body. The manual lists them with the options.
    needs_kernel = False
    edits_inputs = True
    reads_run_inputs = True
    translations: Translations | None = None

    keeps_results: bool | None = None
    """The option `cache`, by a name that an author's own attribute is unlikely to have. None leaves it to the flow."""
    follows_files = True
    """Whether a change to a file on one of its Path pins makes the node stale."""
    own_defaults: frozenset[str] = frozenset()
    """The pins for which leaving a value out is not the same as giving the default that the form shows."""
    failure_pins: tuple[str, ...] = ()
    """Outputs that tell of a failure, so that a firing which gives one is not kept."""
    keeps_pieces = False
    """Whether it uses its host's `pieces`."""
    may_call_tools = False
    firing_executor: Executor = GeneratorExecutor()
    """What runs its code in this process."""
    replaced_by_setup: Mapping[str, Any] = MappingProxyType({})
    """The attributes as they were before `setup()` set them. A Dask worker gets these, and sets up its own."""
    constructor_arguments: tuple[tuple[Any, ...], dict[str, Any]]
    """Kept so that a node's instance can be made again when its class is redefined."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        note_class(cls)

    def __new__(cls, /, *args: Any, **kwargs: Any) -> Self:
        block = super().__new__(cls)
        block.constructor_arguments = (args, kwargs)
        return block

    def __init__(
        self,
        id: str | None = None,
        description: str = "",
        *,
        categories: Iterable[BlockCategory] = (),
        input_schema: type[BlockSchema] | None = None,
        output_schema: type[BlockSchema] | None = None,
        test_input: Mapping[str, Any] | list[Mapping[str, Any]] | None = None,
        test_output: tuple[str, Any] | list[tuple[str, Any]] | None = None,
        test_mock: Mapping[str, Any] | None = None,
        test_credentials: str | Mapping[str, str] | None = None,
        static_output: bool = False,
        is_sensitive_action: bool = False,
        block_type: BlockType = BlockType.STANDARD,
        disabled: bool = False,
        streams: bool = True,
        auto_run: bool = True,
        to_user: bool = False,
        enable_filling: bool = False,
        effects: Iterable[Effect] = (),
        is_common: bool = False,
        concurrency: int = 1,
        translations: Translations | None = None,
        needs_kernel: bool | None = None,
        edits_inputs: bool | None = None,
        cache: bool | None = None,
    ) -> None:
        origin = self.defined_by
        self.name: str = name_of(origin)
        self.has_own_id = id is not None
        self.id = str(uuid.uuid5(ID_NAMESPACE, self._lasting_name())) if id is None else _checked_id(self.name, id)
        self.description = description or inspect.cleandoc(type(self).__doc__ or "").split("\n\n")[0]
        self.categories = frozenset(categories)
        self.input_schema = self._schema(input_schema, "Input", BlockSchemaInput)
        self.output_schema = self._schema(output_schema, "Output", BlockSchemaOutput)
        self.test_input, self.test_output = test_input, test_output
        self.test_mock, self.test_credentials = test_mock, test_credentials
        self.static_output = static_output
        self.is_sensitive_action = is_sensitive_action
        self.block_type = BlockType(block_type)
        self.disabled = disabled
        self.streams = streams
        self.auto_run = auto_run
        self.to_user = to_user
        self.enable_filling = enable_filling
        self.effects = frozenset(effects)
        for effect in self.effects - EFFECTS:
            raise BlockDefinitionError(f"{self.name}: {effect!r} is no effect. {suggest(effect, sorted(EFFECTS))}")
        self.is_common = is_common
        self.concurrency = concurrency
        if translations is not None:
            self.translations = translations
        if needs_kernel is not None:
            self.needs_kernel = needs_kernel
        if edits_inputs is not None:
            self.edits_inputs = edits_inputs
        if not isinstance(cache, bool | None):
            raise BlockDefinitionError(f"{self.name}: cache must be True, False or None, not {cache!r}.")
        if cache is not None:
            self.keeps_results = cache

        # Worked out once, since every firing asks.
        self._work_out_pins()
        has_secret_pin = any(spec.holds_secret for spec in self.input_pins.values())
        self.may_hold_secrets = self.block_type is BlockType.INPUT or has_secret_pin
        self.is_built_in = module_of(origin).startswith("jupyter_blocks.")
        """Files and exported code name such a block in a shorter way. It has no bearing on a run."""
        self.is_set_up = type(self).setup is Block.setup
        self.has_after_run = type(self).after_run is not Block.after_run
        parameters = inspect.signature(self.run).parameters
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        self._run_keywords = None if takes_any else frozenset(parameters)

    def _lasting_name(self) -> str:
        """What the id is made from, if none is given."""
        cls = type(self)
        return cls.__name__ if is_loose(cls) else f"{cls.__module__}.{cls.__qualname__}"

    def _work_out_pins(self) -> None:
        """Set the attributes that are not pickled."""
        self.input_pins = specs_of(self.input_schema)
        self.output_pins = dict(specs_of(self.output_schema))
        self.output_pins[ERROR_PIN] = self.output_pins.pop(ERROR_PIN, specs_of(BlockSchemaOutput)[ERROR_PIN])
        pins = self.input_pins.items()
        self.credential_pins = [name for name, spec in pins if is_credentials(spec)]
        self.path_pins = [spec for _, spec in pins if mentions(spec.annotation, lambda c: issubclass(c, PurePath))]
        self.setup_lock = threading.Lock()

    def _schema(self, given: Any, attribute: str, empty: type[BlockSchema]) -> type[BlockSchema]:
        schema = given or getattr(self, attribute, empty)
        if not (isinstance(schema, type) and issubclass(schema, BlockSchema)):
            raise BlockDefinitionError(f"{self.name}.{attribute} must be a subclass of {empty.__name__}.")
        if not schema.__pydantic_complete__ and not schema.model_rebuild(raise_errors=False):
            raise BlockDefinitionError(f"{self.name}.{attribute} names a type that is not defined.")
        return schema

    # What an author overrides.

    def run(self, input_data: Any, **kwargs: Any) -> Any:
        """The block's own logic: a generator, async or not, of `(pin, value)`. `kwargs` holds `context`."""
        raise BlockDefinitionError(f"{self.name} has no run() method.")

    def setup(self) -> Any:
        """Called once per instance, before its first run. May be async."""

    def after_run(self) -> Any:
        """Called after each run, however it ended. May be async."""

    def effects_for(self, values: Mapping[str, Any]) -> frozenset[Effect]:
        """Those of `effects` that a node with these values may have. Leave out wired pins: they could get anything."""
        return self.effects

    def outside_state(self, values: Mapping[str, Any]) -> Any:
        """What the results depend on besides the code and these inputs. A kept result holds while it is the same."""

    # What a caller uses.

    def execute(self, inputs: Mapping[str, Any], /, *, approve: Approver = None) -> BlockOutput:
        """Run once and yield every `(pin, value)`. A failure raises `BlockExecutionError`."""
        self.refuse_unknown_inputs(inputs)
        block = self.current_version()
        return DirectHost(approve).outputs(block, given(inputs), block.firing_executor)

    def __call__(self, /, **inputs: Any) -> Any:
        """Run once, wait, and return `{pin: last value}`."""
        approve = None if "approve" in self.input_pins else inputs.pop("approve", None)

        async def last_values() -> dict[str, Any]:
            return {pin: value async for pin, value in self.execute(inputs, approve=approve)}

        return wait_for(last_values)

    def info(self, language: str | None = None) -> BlockInfo:
        """The name and description that people see, in `language` or the current one."""
        own = self._own_translations(language)
        return BlockInfo(
            own.get("name") or self.in_language(self.english_title, language),
            own.get("description") or self.in_language(self.description, language),
        )

    def __repr__(self) -> str:
        return f"<{self.name}({', '.join(self.input_pins)}) -> {', '.join(self.output_pins)}>"

    # What the rest of the package uses.

    @property
    def defined_by(self) -> Any:
        """The class or callable that defines the block."""
        return type(self)

    @property
    def authors_module(self) -> str | None:
        """The module whose code counts as the block's own, even if it is an installed one."""
        return None if self.is_built_in else module_of(self.defined_by)

    @property
    def english_title(self) -> str:
        return spelled_out(self.name)

    @property
    def may_need_review(self) -> bool:
        return self.is_sensitive_action

    @property
    def may_read_run_inputs(self) -> bool:
        return self.reads_run_inputs and (self._run_keywords is None or "context" in self._run_keywords)

    def always_gives(self, pin: str) -> bool:
        """Whether each firing that does not fail is known to send a value on this output."""
        return False

    def depends_on_its_flow(self, values: Mapping[str, Any]) -> bool:
        """Whether a node with these values may give something else in another flow, by reading the run's inputs."""
        codes = [getattr(inspect.unwrap(each), "__code__", None) for each in self.author_functions() if callable(each)]
        return self.may_read_run_inputs and any("inputs" in code.co_names for code in codes if code)

    def acts_outside(self, values: Mapping[str, Any]) -> bool:
        """Whether a firing with these values does something that an answer from the cache would leave undone."""
        return self.may_need_review or (bool(self.effects) and "writes_files" in self.effects_for(values))

    def gives_live_results(self, values: Mapping[str, Any]) -> bool:
        """Whether it reads the web, a server or the clock, so that only the node's own switch may cache it."""
        return False

    def needs_review(self, values: Mapping[str, Any]) -> bool:
        """`may_need_review`, narrowed down for a node with these values."""
        return self.may_need_review

    @property
    def why_disabled(self) -> str:
        return tr("This block is disabled.")

    def run_input_type(self, values: Mapping[str, Any]) -> Any:
        """For an input block: the type of the field that a node with these values gives its flow's form."""
        return self.output_pins["result"].annotation if "result" in self.output_pins else Any

    def current_version(self) -> Block:
        """Itself, unless it stands for something that was edited since it was made."""
        return self

    def author_functions(self) -> Iterable[Any]:
        """The author's functions, whose globals bear on the results."""
        classes = [cls for cls in type(self).__mro__ if not cls.__module__.startswith("jupyter_blocks.")]
        return [getattr(member, "__func__", member) for cls in classes[:-1] for member in vars(cls).values()]

    def start_firing(self, data: Any, secrets: Mapping[str, Any], host: Host) -> Any:
        """Start the author's code on validated inputs."""
        keywords = {"context": Context(host), **secrets}
        if self._run_keywords is not None:
            keywords = {name: value for name, value in keywords.items() if name in self._run_keywords}
        return self.run(data, **keywords)

    def entries_of(self, result: Any, host: Host) -> Iterable[BlockOutputEntry]:
        if not isinstance(result, tuple) or len(result) != 2 or not isinstance(result[0], str):
            raise BlockExecutionError(tr('run() must yield pairs, as in `yield "pin", value`.'))
        return (result,)

    def in_language(self, text: str, language: str | None = None) -> str:
        """One of the block's texts, such as a field's title, in `language`."""
        return self._own_translations(language).get(text) or text

    def _own_translations(self, language: str | None) -> Mapping[str, str]:
        if self.translations is None:
            return {}
        if isinstance(self.translations, Mapping):
            by_language = {base_language(key): texts for key, texts in self.translations.items()}
            return by_language.get(base_language(language), {})
        return catalogue(Path(self.translations), base_language(language))

    def secret_inputs(self, values: Mapping[str, Any]) -> Collection[str]:
        """The inputs that must not be shown. An input node's own `secret` switch decides for its value."""
        names = [name for name, spec in self.input_pins.items() if spec.holds_secret]
        return [*names, "value"] if self.block_type is BlockType.INPUT and values.get("secret") else names

    def shown_values(self, values: Mapping[str, Any]) -> Values:
        return Values(values, self.secret_inputs(values))

    def refuse_unknown_inputs(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.input_pins and all(name != spec.info.alias for spec in self.input_pins.values()):
                raise BlockInputError(f"{self.name} has no input {name!r}. {suggest(name, self.input_pins)}")


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """`values` without those that are `...`, which means "not given"."""
    return {name: value for name, value in values.items() if value is not UNSET}


def spelled_out(name: str) -> str:
    """`Read RSS feed` for `ReadRSSFeedBlock`."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^A-Z_]+", name.removesuffix("Block") or name)
    return title_of(" ".join(word if word.isupper() else word.lower() for word in words))


def _checked_id(name: str, id: object) -> str:
    try:
        return str(uuid.UUID(str(id)))
    except ValueError:
        raise BlockDefinitionError(f"{name}: the id {id!r} is not a UUID. {fresh_id()}") from None


def fresh_id() -> str:
    return f'Here is a fresh one: id="{uuid.uuid4()}"'
