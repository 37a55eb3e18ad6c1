"""A block that asks a person."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ...core.errors import BlockInputError, RejectedError
from ...core.firing.host import Host
from ...core.firing.review import Review
from ...core.types.isolation import isolate
from .._authoring import Block, BlockCategory, BlockOutput, BlockSchemaInput, BlockSchemaOutput, SchemaField, tr


class _ReviewRequest(Block):
    """What the reviewer is shown. Its inputs are what they may change."""

    class Input(BlockSchemaInput):
        name: str = SchemaField(description="What is to be decided")
        data: Any = SchemaField(description="What the person is shown")
        message: str = SchemaField(default="", description="A remark to send on with the decision")

    def __init__(self, editable: bool) -> None:
        super().__init__()
        self.name, self._editable = HumanInTheLoopBlock.__name__, editable

    def refuse_unknown_inputs(self, names: Iterable[str]) -> None:
        names = list(names)
        super().refuse_unknown_inputs(names)
        if "data" in names and not self._editable:
            raise BlockInputError(tr("This data cannot be edited: approve or reject it as it is."))


class HumanInTheLoopBlock(Block):
    """Waits for a person to approve or reject a value, and sends it one way or the other."""

    class Input(BlockSchemaInput):
        data: Any = SchemaField(description="What the person is shown")
        name: str = SchemaField(description="What is to be decided")
        editable: bool = SchemaField(default=True, description="Let the person change the data")

    class Output(BlockSchemaOutput):
        approved_data: Any = SchemaField(description="The data with any edits, if it was approved")
        rejected_data: Any = SchemaField(description="The data, if it was rejected")
        review_message: str = SchemaField(description="The person's remark, if they made one")

    needs_kernel = True

    def __init__(self) -> None:
        super().__init__(
            id="8b2a7b3c-6e9d-4a5f-8c1b-2e3f4a5b6c7d",
            categories={BlockCategory.LOGIC},
            streams=False,
            test_input={"data": "Dear Ada", "name": "Send this letter?"},
            test_output=[("approved_data", "Dear Ada")],
        )

    @property
    def may_need_review(self) -> bool:
        return True  # not `is_sensitive_action`, for which a rejection is a failure

    def start_firing(self, data: Any, secrets: Mapping[str, Any], host: Host) -> Any:
        return self.run(data, host=host)

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        shown = {"name": input_data.name, "data": isolate(input_data.data)}
        try:
            changes = await kwargs["host"].review(Review(_ReviewRequest(input_data.editable), shown))
        except RejectedError as rejection:
            pin, changes = "rejected_data", {"message": rejection.reason}
        else:
            pin = "approved_data"
        yield pin, changes.get("data", input_data.data)
        message = changes.get("message")
        if message:
            yield "review_message", message
