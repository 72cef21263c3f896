"""One loopback model for all three agents, in the streaming format that each of them speaks."""

import json
import re
import time

from tests.model_server import ModelServer, Response

REPLY = "Understood."


class StandIn(ModelServer):
    def __init__(self):
        super().__init__(self._stream)
        self.reply = REPLY
        self.input_tokens = 10
        self.tool_call = None  # a name and its arguments, for the next request

    def asked(self, words):
        """The longest request with these words, as text; others only ask for a title."""
        texts = (json.dumps(request.body, ensure_ascii=False) for request in self.requests)
        return max((text for text in texts if words in text), key=len)

    def _stream(self, request):
        if "/chat/completions" in request.path:
            lines = [f"data: {json.dumps(chunk)}" for chunk in self._chat()] + ["data: [DONE]"]
        else:
            events = self._messages(request) if "/messages" in request.path else self._responses()
            lines = [f"event: {event['type']}\ndata: {json.dumps(event)}" for event in events]
        return Response("\n\n".join([*lines, ""]), headers={"Content-Type": "text/event-stream"})

    def _chat(self):
        delta, reason = {"role": "assistant", "content": self.reply}, "stop"
        if self.tool_call:
            (name, arguments), self.tool_call, reason = self.tool_call, None, "tool_calls"
            call = {"index": 0, "id": f"call{time.time_ns()}", "type": "function"}
            call["function"] = {"name": name, "arguments": json.dumps(arguments)}
            delta = {"role": "assistant", "tool_calls": [call]}
        yield {"id": "c", "choices": [{"index": 0, "delta": delta}]}
        yield {"id": "c", "choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}

    def _messages(self, request):
        block, reason = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": self.reply}
        if self.tool_call and request.body.get("tools"):
            (name, arguments), self.tool_call, reason = self.tool_call, None, "tool_use"
            block = {"type": "tool_use", "id": "toolu_1", "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        usage = {"input_tokens": self.input_tokens, "output_tokens": 1}
        message = {"id": f"m{len(self.requests)}", "type": "message", "role": "assistant"}
        message |= {"model": "stand-in", "content": [], "usage": usage}
        yield {"type": "message_start", "message": message}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
        yield {"type": "message_stop"}

    def _responses(self):
        item = {"type": "message", "id": f"m{len(self.requests)}", "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": self.reply}]
        tokens = self.input_tokens
        usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
        yield {"type": "response.created", "response": {"id": "r"}}
        yield {"type": "response.output_item.done", "item": item}
        yield {"type": "response.completed", "response": {"id": "r", "usage": usage}}


def briefings(request):
    return re.findall(r"<gitmem-briefing>\\n.*?</gitmem-briefing>", request)
