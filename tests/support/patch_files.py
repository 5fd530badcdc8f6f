"""Patch files as people and tools write them, all of which DSH accepts."""

from hypothesis import strategies as st

_ROWS = st.sampled_from(
    [
        "- id: office-to-pdf\n  disabled: true",
        "- id: office-to-pdf # 不需要\n  disabled: !!js process.platform === 'win32'",
        "- {id: office-to-pdf, disabled: true}",
        "-   id: 'office-to-pdf'\n    config:\n      note: |-\n        - insert:\n        # not a comment",
        '- insert:\n    - id: mine\n      name: "./my plugin.mjs"\n'
        '      disabled: true\n      config: {list: [], text: "]"}',
    ]
)
_FILLER = st.lists(st.sampled_from(["", "# a comment", "# 注释 []", "#"]), max_size=2)
_BRACKETED = st.sampled_from(
    [
        "[]",
        "[ ]  # nothing yet",
        "[\n  # nothing yet\n]",
        '[{"id": "office-to-pdf", "disabled": true}]',
        "[\n  {id: office-to-pdf, disabled: true},\n]",
        "[ {id: office-to-pdf, disabled: true} # last\n]",
    ]
)


@st.composite
def patch_files(draw):
    if draw(st.booleans()):
        body = [draw(_BRACKETED)]
    else:
        indent = draw(st.sampled_from(["", "  "]))
        rows = [
            line for row in draw(st.lists(_ROWS, min_size=1, max_size=3)) for line in (*row.split("\n"), *draw(_FILLER))
        ]
        body = [indent + line if line else line for line in rows]
    opening, closing = draw(st.sampled_from([[], ["---"]])), draw(st.sampled_from([[], [], ["..."]]))
    text = "\n".join([*draw(_FILLER), *opening, *body, *closing, *draw(_FILLER)]) + draw(st.sampled_from(["", "\n"]))
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n", "\r"])))
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "gbk"])))
