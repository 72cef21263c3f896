"""The model that the settings name, if any."""

from gitmem.capture.model import Model
from gitmem.capture.model_endpoint import is_openai
from gitmem.memory import runs
from gitmem.memory.memory import Memory


def chosen_model(memory: Memory, unattended: bool) -> Model | None:
    """Unattended, it gets what is left of the day's cap."""
    settings = memory.settings
    if not settings.model_name:
        return None
    key = settings.env.get("GITMEM_API_KEY", "")
    if not key and is_openai(settings["base_url"]):
        key = settings.env.get("OPENAI_API_KEY", "")
    left = settings.number("daily_token_cap") - runs.tokens_spent(memory, unattended_only=True)
    return Model(
        settings.model_name,
        base_url=settings["base_url"],
        api_key=key,
        command=settings["model_command"],
        timeout=settings.number("model_timeout"),
        allowance=max(left, 0) if unattended else None,
        env=settings.env,
        redact=memory.redact,
    )
