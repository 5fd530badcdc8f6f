"""Markdown that a model wrote, shown with no HTML, no image and no link that can be followed."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextBlock, QTextCharFormat, QTextCursor, QTextDocument, QTextFormat, QTextFragment
from PySide6.QtWidgets import QTextBrowser

_FEATURES = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()


def _as_text(fragment: QTextFragment) -> str | None:
    """What stands in for an image or a link: its words and its address."""
    style = fragment.charFormat()
    if style.isImageFormat():
        return f"![{style.stringProperty(QTextFormat.Property.ImageAltText)}]({style.toImageFormat().name()})"
    if style.isAnchor():
        words, address = fragment.text(), style.anchorHref()
        return words if address.endswith(words) else f"{words} ({address})"
    return None


def _defuse(document: QTextDocument) -> None:
    """Qt would load an image from the disk, or from a network share, as soon as it lays the document out."""
    fragments = (each.fragment() for block in _blocks(document) for each in block)  # type: ignore[attr-defined]
    found = [(each.position(), each.length(), text) for each in fragments if (text := _as_text(each)) is not None]
    cursor = QTextCursor(document)
    for start, length, text in reversed(found):
        cursor.setPosition(start)
        cursor.setPosition(start + length, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(text, QTextCharFormat())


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
        document.setMarkdown(f"\n{text}", _FEATURES)  # Qt would hide a leading `---` block as front matter
        _defuse(document)
        _restyle(document)
        self.setDocument(document)
        if self._shown:
            self._shown.deleteLater()
        self._shown = document
