"""Markdown that a model wrote, shown with no HTML, no image and no link that can be followed."""

import re
from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextBlock, QTextCharFormat, QTextCursor, QTextDocument, QTextFormat, QTextFragment
from PySide6.QtWidgets import QTextBrowser

_FEATURES = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML
# Markdown would drop these from `C:\.dsh`, `__init__.py`, `src/*.py`, `3~5`, `&amp;` and `[TODO]: fix`.
_LITERAL = re.compile(r"\\(?!\|)|[_&]|(?<=[/\\])(?:\*+(?=[./\\])|\*(?!\*))|(?<!~)~(?!~)|(?<=\]):")
# They pass through the parser as rare punctuation, since an escape would show inside code.
_HIDE = str.maketrans("\\_&*~:", "\u2e00\u2e01\u2e06\u2e07\u2e08\u2e0b")
_REVEAL = {hidden: shown for shown, hidden in _HIDE.items()}


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()


def _stand_in(fragment: QTextFragment) -> tuple[str, QTextCharFormat] | None:
    """An image or a link becomes its words and its address, and hidden characters come back."""
    text, style = fragment.text().translate(_REVEAL), fragment.charFormat()
    if style.isImageFormat():
        image = f"![{style.stringProperty(QTextFormat.Property.ImageAltText)}]({style.toImageFormat().name()})"
        return image.translate(_REVEAL), QTextCharFormat()
    if style.isAnchor():
        address = style.anchorHref().translate(_REVEAL)
        return text if address.endswith(text) else f"{text} ({address})", QTextCharFormat()
    return (text, style) if text != fragment.text() else None


def _defuse(document: QTextDocument) -> None:
    """Qt would load an image from the disk, or from a network share, as soon as it lays the document out."""
    fragments = (each.fragment() for block in _blocks(document) for each in block)  # type: ignore[attr-defined]
    found = [(each.position(), each.length(), *new) for each in fragments if (new := _stand_in(each))]
    cursor = QTextCursor(document)
    for start, length, text, style in reversed(found):
        cursor.setPosition(start)
        cursor.setPosition(start + length, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(text, style)


def _restyle(document: QTextDocument) -> None:
    """Headings at the size of the text, room between paragraphs, and code that wraps."""
    heading = QTextCharFormat()
    heading.setProperty(QTextFormat.Property.FontSizeAdjustment, 0)
    for block in _blocks(document):
        cursor, layout = QTextCursor(block), block.blockFormat()
        layout.setNonBreakableLines(False)
        if layout.headingLevel():
            layout.setTopMargin(12)
            layout.setBottomMargin(3)
            cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(heading)
        elif not layout.hasProperty(QTextFormat.Property.BlockCodeLanguage):
            layout.setTopMargin(1)
            layout.setBottomMargin(1 if block.textList() else 7)
        cursor.setBlockFormat(layout)


class MarkdownView(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(name)
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.TextSelectableByMouse | flags.TextSelectableByKeyboard)
        self.source_text = ""
        self._shown: QTextDocument | None = None

    def show_markdown(self, text: str) -> None:
        if text == self.source_text:
            return
        self.source_text = text
        self.ensurePolished()
        document = QTextDocument(self, undoRedoEnabled=False, defaultFont=self.font(), indentWidth=20)
        source = _LITERAL.sub(lambda found: found[0].translate(_HIDE), text)
        document.setMarkdown(f"\n{source}", _FEATURES)  # Qt would hide a leading `---` block as front matter
        _defuse(document)
        _restyle(document)
        self.setDocument(document)
        if self._shown:
            self._shown.deleteLater()
        self._shown = document
