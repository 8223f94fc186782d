"""Prints what LiteLLM charges for some calls to every model in its own price file.

Standard input is a JSON list of token counts. Standard output is the file's
path, and for each key a cost for each call, or null where LiteLLM refuses.
"""

import contextlib
import json
import pathlib
import sys

import litellm
from litellm.types.utils import (
    CacheCreationTokenDetails,
    CompletionTokensDetailsWrapper,
    PromptTokensDetailsWrapper,
    Usage,
)


def usage_of(call: dict[str, int]) -> Usage:
    lifetimes = CacheCreationTokenDetails(
        ephemeral_5m_input_tokens=call["CacheWrite"] - call["CacheWriteHour"],
        ephemeral_1h_input_tokens=call["CacheWriteHour"],
    )
    return Usage(
        prompt_tokens=call["Input"],
        completion_tokens=call["Output"],
        total_tokens=call["Input"] + call["Output"],
        prompt_tokens_details=PromptTokensDetailsWrapper(
            cached_tokens=call["CachedInput"],
            cache_creation_tokens=call["CacheWrite"],
            cache_creation_token_details=lifetimes if call["CacheWriteHour"] else None,
        ),
        completion_tokens_details=CompletionTokensDetailsWrapper(reasoning_tokens=call["Reasoning"]),
    )


def cost_of(key: str, usage: Usage) -> float | None:
    provider = litellm.model_cost[key].get("litellm_provider") or ""
    if provider.startswith("vertex_ai"):
        provider = "vertex_ai"
    try:
        return sum(litellm.cost_per_token(model=key, custom_llm_provider=provider or None, usage_object=usage))
    # LiteLLM raises plain exceptions for models that it cannot price.
    except Exception:  # noqa: BLE001
        return None


def main() -> None:
    usages = [usage_of(call) for call in json.load(sys.stdin)]
    path = pathlib.Path(litellm.__file__).with_name("model_prices_and_context_window_backup.json")
    # routerctl bills every hour at the peak rate. With these, the answer would depend on the clock.
    for entry in litellm.model_cost.values():
        entry.pop("off_peak_pricing", None)
    keys = [key for key in json.loads(path.read_text(encoding="utf-8")) if key in litellm.model_cost]
    with contextlib.redirect_stdout(sys.stderr):
        costs = {key: [cost_of(key, usage) for usage in usages] for key in keys}
    json.dump({"File": str(path), "Costs": costs}, sys.stdout)


main()
