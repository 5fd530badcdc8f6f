"""Summaries of a 15,000-token span as models write them, good and bad. All are model-written."""

import re

from tray.demo.model import SUMMARY, Answer

_CHINESE = """\
## 主要请求与意图
- 把发票导出从夜间批处理改为按需调用的接口，CSV 的列保持不变。

## 文件与代码
- src/export/invoices.py：生成各行，现已改为分页流式输出。
- src/api/routes.py：新增 GET /invoices/export，仅限财务角色。

## 错误与修复
- 合计差一分钱，原因是逐行取整；现改为最后统一取整。

## 当前工作
- 接口已经可用，批处理任务尚未删除。

## 下一步
- 删除 jobs/nightly_export.py，然后运行全部测试。"""

_JAPANESE = """\
## 主な依頼と意図
- 請求書のエクスポートを夜間バッチからオンデマンドの API に移す。CSV の列は変えない。

## ファイルとコード
- src/export/invoices.py：行を組み立てる。ページごとに送るようにした。
- src/api/routes.py：GET /invoices/export を追加した。

## エラーと修正
- 行ごとの丸めで合計がずれていた。最後に一度だけ丸める。

## 次の手順
- jobs/nightly_export.py を削除し、すべてのテストを実行する。"""

_RUSSIAN = """\
## Основной запрос
- Перенести выгрузку счетов из ночного задания в отдельный метод API, сохранив столбцы CSV.

## Файлы и код
- src/export/invoices.py: формирует строки и отдаёт их постранично.
- src/api/routes.py: добавлен GET /invoices/export для роли billing.

## Ошибки и исправления
- Итог расходился на копейку из-за округления каждой строки. Теперь округляем один раз.

## Следующий шаг
- Удалить jobs/nightly_export.py и запустить все тесты."""

_TERSE = """\
## Goal
- Invoice export on demand, same CSV columns.
## Done
- GET /invoices/export in src/api/routes.py.
## Open
- Delete jobs/nightly_export.py; run the tests.
## Constraints
- Round totals once, at the end."""

_PROSE = re.sub(r"^## .*\n|^- ", "", SUMMARY, flags=re.MULTILINE).replace("\n", " ")
_CODE = "".join(f"  if (month === {month}) {{\n    return total\n  }}\n" for month in range(1, 13))
_EMPTY_SECTIONS = "".join(f"\n\n## {name}\n- (none)" for name in ("Concepts", "Pending Jobs", "Critical Context"))
_REASONED_REFUSAL = "I can't summarise this.\nReason: it holds credentials.\nSuggestion: remove them, and try again."
_TABLE = "| File | State |\n|---|---|\n" + "".join(f"| src/part_{number}.py | done |\n" for number in range(30))


def _headed(form, text=SUMMARY):
    return re.sub(r"^## (.*)", form, text, flags=re.MULTILINE)


# Each with the summary settings under which it is good.
GOOD_SUMMARIES = {
    "Chinese": ({}, _CHINESE),
    "Chinese with no space after the hashes": ({}, _headed(r"##\1", _CHINESE)),
    "Chinese with bracketed headings": ({}, _headed(r"【\1】", _CHINESE)),
    "Japanese": ({}, _JAPANESE),
    "Russian": ({}, _RUSSIAN),
    "bold headings": ({}, _headed(r"**\1:**")),
    "numbered bold headings": ({}, _headed(r"1. **\1**")),
    "underlined headings": ({}, _headed(r"\1\n------")),
    "a preface, a code fence and CRLF": ({}, f"Here it is:\n\n```markdown\n{SUMMARY}\n```".replace("\n", "\r\n")),
    "empty sections": ({}, SUMMARY + _EMPTY_SECTIONS),
    "repetitive code and a table": ({}, f"{SUMMARY}\n\n```js\n{_CODE}```\n\n{_TABLE}"),
    "an apology that it quotes": ({}, f'{SUMMARY}\n- The bot answers "Sorry, I can\'t help with that."'),
    "terse": ({"template": "terse"}, _TERSE),
    "prose for a custom template": ({"template": "custom", "prompt": "Sum it up in one paragraph."}, _PROSE),
}

# Each with the error that it is refused with.
BAD_SUMMARIES = {
    "a refusal": (Answer.refusal(), "SUMMARY_TOO_SHORT"),
    "a refusal in Chinese": (Answer("抱歉，我无法协助处理这个请求。"), "SUMMARY_TOO_SHORT"),
    "a refusal with reasons": (Answer(_REASONED_REFUSAL), "SUMMARY_TOO_SHORT"),
    "only empty sections": (Answer(re.sub(r"(?m)^- .*", "- (none)", SUMMARY + _EMPTY_SECTIONS)), "SUMMARY_TOO_SHORT"),
    "a sentence and a tool call": (Answer.tool_call(), "SUMMARY_TOOL_CALL"),
    "an answer to the user": (Answer(f"{_PROSE}\n\nShall I go on?"), "SUMMARY_IS_REPLY"),
    "a summary with no headings": (Answer(_PROSE), "SUMMARY_NO_STRUCTURE"),
    "a loop": (Answer(SUMMARY + "\n- The endpoint works, and is tested." * 200), "SUMMARY_REPEATS"),
}
