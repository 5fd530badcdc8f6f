"""A scripted model provider on loopback. It works as a coding agent does, bills, and fails when told to."""

from tray.demo.model.answers import SUMMARY, Answer, ToolCall, summary_with
from tray.demo.model.calls import ModelCall
from tray.demo.model.provider import ScriptedModel

__all__ = ["SUMMARY", "Answer", "ModelCall", "ScriptedModel", "ToolCall", "summary_with"]
