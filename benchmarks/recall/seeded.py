"""Made-up sessions in English and Chinese. Their sentences and queries are model-written templates."""

import itertools
import random
from collections.abc import Iterator

from benchmarks.recall.recordings import Call, Message, Question, Recording
from tray.demo.model import summary_with

_WORDS = (
    "account batch buffer cache client column config cursor error event export field filter handler index invoice "
    "limit order page parser payment port query queue record report request result retry route schema server "
    "session stream table test timeout token upload user value worker"
)
_SUBJECTS = {
    "en": ("billing", "search", "gateway", "mailer", "ledger", "catalogue"),
    "zh": ("账单", "搜索", "网关", "邮件", "账本", "目录"),
}
_CHATTER = {
    "en": ("Please look at the {} code next.", "I will read the {} code and run its tests."),
    "zh": ("接下来看看{}的代码。", "我先读一下{}的代码，再运行它的测试。"),
}
# Who states a fact, how, and the search for it. Each is stated of every subject, so the others are near misses.
_FACTS = {
    "en": (
        ("user", "From now on the {} service listens on {}, since the old port is taken.", "which port {} uses"),
        ("assistant", "I chose batches of {1} rows for {0}, because larger ones timed out.", "{} batch size decision"),
        ("tool", "FAILED test_{}.py: ConnectionResetError after {} bytes", "{} test failure connection reset"),
        ("tool", "{} benchmark: median latency {} us", "measured latency of {}"),
    ),
    "zh": (
        ("user", "原来的端口被占用了，以后{}服务改为监听 {}。", "{}服务用哪个端口"),
        ("assistant", "更大的批次会超时，所以我决定让{}每批处理 {} 行。", "{}的批次大小是怎么决定的"),
        ("tool", "{}测试失败：传输 {} 字节后连接被重置", "{} 测试 报错 连接重置"),
        ("tool", "{}基准测试：延迟中位数为 {} 微秒", "测得的{}延迟"),
    ),
}
_STEPS_A_TURN = 8
_QUESTIONS = 10


def _code(chance: random.Random, lines: int) -> list[str]:
    """Common words, and names that are seldom repeated, as real code has."""
    words = _WORDS.split()
    picks = (chance.choices(words, k=5) for _ in range(lines))
    return [f"    {a}_{b} = {c}.get{d.title()}({e}, {chance.randrange(10_000)})" for a, b, c, d, e in picks]


def work(chance: random.Random, language: str) -> Iterator[Message]:
    """Endless turns. A step adds about 600 tokens, and one in fifty a result that is long enough to be trimmed."""
    prompt, reply = _CHATTER[language]
    for step in itertools.count():
        subject = chance.choice(_SUBJECTS[language])
        if step % _STEPS_A_TURN == 0:
            yield Message("user", prompt.format(subject))
        lines = _code(chance, 300 if step % 50 == 25 else chance.randrange(5, 85))
        path = f"src/{'_'.join(chance.choices(_WORDS.split(), k=2))}.py"
        yield Message("assistant", reply.format(subject), [Call("read", {"file_path": path}, "\n".join(lines))])


def _recording(chance: random.Random, language: str) -> Recording:
    messages = list(itertools.islice(work(chance, language), 110))
    questions = []
    for (role, statement, query), subject in itertools.product(_FACTS[language], _SUBJECTS[language]):
        answer = str(chance.randrange(20_000, 65_000))
        message = chance.choice([each for each in messages if (each.role == "user") == (role == "user")])
        if role == "tool":
            lines = message.calls[0].result.split("\n")
            lines.insert(chance.randrange(len(lines)), statement.format(subject, answer))
            message.calls[0].result = "\n".join(lines)
        else:
            message.text += f" {statement.format(subject, answer)}"
        questions.append(Question(answer, query.format(subject)))
    return Recording(messages, summary_with("- Six services were read."), chance.sample(questions, _QUESTIONS))


def seeded_recordings() -> list[Recording]:
    chance = random.Random(1)
    return [_recording(chance, language) for language in ("en", "zh", "en", "zh")]
