import pytest
from PySide6.QtGui import QColor, QImage

from ui.widgets.markdown import MarkdownView


@pytest.fixture
def view(qtbot):
    view = MarkdownView("checkpoint")
    qtbot.addWidget(view)
    return view


def test_markdown_is_rendered(view):
    view.show_markdown("## Next\n- run `pytest`\n- **then** stop")
    assert view.toPlainText() == "Next\nrun pytest\nthen stop"
    assert view.document().begin().blockFormat().headingLevel() == 2


@pytest.mark.parametrize(
    "text",
    ["<b>bold</b> <img src='x.png'>", "<script>\nalert(1)\n</script>", "<!-- hidden -->", "---\nkey: value\n---\nbody"],
)
def test_nothing_is_taken_for_html_or_hidden(view, text):
    view.show_markdown(text)
    assert view.toPlainText().split() == text.replace("---", "").split()


@pytest.mark.parametrize("form", ["![a picture]({})", "[![a picture]({0})]({0})", "![a picture][1]\n\n[1]: {}"])
def test_an_image_is_named_and_never_loaded(view, tmp_path, form):
    red = QImage(200, 200, QImage.Format.Format_RGB32)
    red.fill(QColor("red"))
    assert red.save(str(tmp_path / "red.png"))
    view.show_markdown(form.format((tmp_path / "red.png").as_uri()))
    assert view.grab().toImage().pixelColor(60, 60) != QColor("red")
    assert "a picture" in view.toPlainText()
    assert "<img" not in view.toHtml()


def test_a_link_is_plain_text_with_its_address(view):
    view.show_markdown("[the guide](https://example.org/a) and https://example.org/b")
    assert view.toPlainText() == "the guide (https://example.org/a) and https://example.org/b"
    assert "href" not in view.toHtml()


@pytest.mark.parametrize(
    "text",
    [
        r"C:\Users\me\.dsh\_build\(x)\a.py",
        r"\\server\share\ and D:\[old]\#1",
        "src/__init__.py and _private_",
        "src/*.py,lib/*.js and a/**/b/**/c",
        r"tests\*_test.py 和 src\*.py 和 a\**\*.py 和 b\**\c",
        "约 3~5 个，共 10~20 行",
        "a &amp; b",
        "[TODO]: fix",
        "https://example.org/_a_/~b?c=1&copy;",
    ],
)
@pytest.mark.parametrize("form", ["{}", "## {}", "- **{} x**", "`{}`", "```\n{}\n```", "|{}|\n|-|"])
def test_paths_and_names_keep_every_character(view, text, form):
    view.show_markdown(form.format(text))
    assert view.toPlainText().strip().removesuffix(" x") == text


@pytest.mark.parametrize("text", [r"**C:\a_b**", "**a_b/**: text", "**a_b：**~/.dsh", r"**a_b：**\\server"])
def test_a_path_keeps_the_style_around_it(view, text):
    view.show_markdown(text)
    assert view.document().find("a_b").charFormat().font().bold()


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("[a_b](https://example.org/c_d?e&f)", "a_b (https://example.org/c_d?e&f)"),
        (r"![a_b](\\server\c_d.png)", r"![a_b](\\server\c_d.png)"),
    ],
)
def test_an_address_keeps_every_character(view, text, shown):
    view.show_markdown(text)
    assert view.toPlainText() == shown
