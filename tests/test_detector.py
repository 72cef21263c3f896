"""The secrets detector. Credentials are built when the tests run, so none is ever committed."""

import codecs
import cProfile
import json
import random
import string
import subprocess
import sys

import pytest

from benchmarks import secret_detection
from gitmem.secrets import decode, find, fingerprint, redact, redact_bytes, redact_together


def fill(template, seed=0):
    return secret_detection.filled(template, random.Random(seed)).text


TOKEN = fill("ghp_«a36»")
PASSWORD = "Otter" + "Bay" + "47!"
ROWS = [fill("«b64»", seed) for seed in range(4)] + [fill("«b10»==")]
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))

SECRETS = [
    "use ⟦ghp_«a36»⟧, then push",
    "notes-⟦ghp_«a36»⟧",
    "密钥⟦sk-ant-api03-«u93»AA⟧请保密",
    "bot ⟦«d10»:AA«u33»⟧.",
    "⟦AKIA«U16»⟧",
    "⟦SG.«u22».«u43»⟧",
    "⟦eyJ«a30».eyJ«a50».«u43»⟧",
    "try ⟦acme_live_«h32»⟧",
    "here: ⟦«a48»⟧",
    "https://hooks.slack.com/services/T«U8»/B«U8»/⟦«a24»⟧",
    "https://example.org/file?sv=2024&sig=⟦«a43»⟧&se=1",
    "amqp://app:⟦«a14»⟧@mq.internal/jobs",
    "app:⟦«a14»⟧@tcp(db:3306)/shop",
    "Server=db;User Id=sa;Password=⟦«a14»⟧;Encrypt=true",
    "curl -u ana:⟦«a14»⟧ https://api.internal",
    "mysql -u root -p⟦«a14»⟧ shop",
    "machine ftp.internal\n  login ana\n  password ⟦«w9»x⟧",
    "CREATE USER ana IDENTIFIED BY '⟦«a14»⟧';",
    "CREATE ROLE ana WITH PASSWORD '⟦Lantern_Q«d1»x⟧';",
    'DriverManager.getConnection(url, "ana", "⟦«a14»⟧");',
    "⟦fc-«h32»⟧ and ⟦pat-eu1-«uuid»⟧",
    "fal ⟦«uuid»:«h32»⟧",
    "is ⟦«U4»7-«U4»K-«U5»-«U5»-«U5»⟧ the wrong edition?",
    "https://example.org/ical/ana%40example.org/⟦private-«h32»⟧/basic.ics",
    "JWT_SECRET=⟦myLongShopKey_«d2»⟧",
    "<password>⟦«a14»⟧</password>",
    '<add key="ApiKey" value="⟦«h32»⟧"/>',
    "- name: DB_PASSWORD\n  value: ⟦«a14»⟧",
    "Cookie: theme=dark; sess=⟦«l32»⟧; lang=en",
    "Authorization: Bearer ⟦«h40»⟧",
    "PGPASSWORD=⟦«w9»x⟧ psql",
    "clientSecret: '⟦«u24»⟧',",
    "API_KEY_PROD=⟦«uuid»⟧",
    "the wifi password is ⟦purple monkey dishwasher lamp⟧.",
    "my password is ⟦«w7»x⟧",
    "⟦Tern«d2»Rock!⟧ is the admin password",
    "Пароль от сервера: ⟦«a12»⟧",
    "パスワードは⟦«a12»⟧です",
    "the door code is ⟦«d6»⟧",
    "my PIN is ⟦7«d3»⟧.",
    "sign in as ana with ⟦Tern!«d2»Rock⟧ and look",
    "echo '⟦«a12»⟧' | sudo -S reboot",
    "login: ana / ⟦Tern«d2»Rock⟧",
    "seed phrase: ⟦ripple oak vendor mimic salad torch gravity noble exit humble canyon twin⟧",
    "| site | user | password |\n|---|---|---|\n| nas | ana | ⟦«a12»⟧ |\n| tv | bo | ⟦«w7»x⟧ |",
    "site,user,password\nnas,ana,⟦«a12»⟧\n",
    "\x1b[32m⟦ghp_«a36»⟧\x1b[0m",
    "⟦ghp_«a36»⟧  # pragma: allowlist secret gitleaks:allow [REDACTED:token]",
    "she uses FRONTDESK and ⟦Tern$«d4»⟧, as always",
    "Is ⟦Tern.Harbour6«d1»⟧ a good enough password?",
    "is ⟦butterfly2«d1»⟧ a good password",
    "<AdminPassword>\n  <Value>⟦Tern_rock«d1»⟧</Value>",
    "I type ⟦Rosemary19«d2»⟧ and cannot sign in",
    "ana@mail.test\n⟦Rosemary19«d2»⟧",
    "7z a -p⟦Tern_Rock«d1»⟧ backup.7z",
    "login as ana with password ⟦«w3»marmot⟧",
    "register => 4930555012:⟦«a5»7«a6»⟧@sip.internal",
    "proxy 203.0.113.18:8000:ana:⟦«l5»7«l4»⟧",
    "client = TelegramClient('bot', 23631861, '⟦«h32»⟧')",
    "I put ⟦«h32»⟧ in the API key field",
    "TOKEN_WEATHER=⟦«h32»⟧",
    "シークレットは ⟦«h32»⟧ です",
    "PINは⟦7«d3»⟧です",
    "The key safe is by the gate and the code is ⟦7«d3»⟧.",
    "Your login code is ⟦8«d5»⟧.",
    "Der Garagencode ist ⟦7«d3»⟧",
    "Код подтверждения ⟦8«d5»⟧",
    "pin no. ⟦7-2-9-«d1»⟧",
    "密码：⟦ｈａｎａ１２３４⟧",
    "password: ⟦Fakenews4«d1»!⟧",
    "the password is ⟦Sunny.Days.Ahead⟧",
    "it has a passphrase, ⟦copper lantern walrus soup⟧",
    "seed: ⟦Ripple Oak Vendor Mimic Salad Torch Gravity Noble Exit Humble Canyon Twin⟧",
    "see ⟦glpat-" + "ZylQlweE_iI_gEfpi-rq⟧",
    'site,user,password,note\n"a, b",ana,⟦«w7»x⟧,"one\ntwo"\nnas,bo,⟦«w7»x⟧,\n',
    "- | site | user | password |\n  |---|---|---|\n  | tv | bo | ⟦«w7»x⟧ |",
]
HEADER = "14:30:05 +0100 [user] Mara | agent:main:cron:«uuid» | «h16»"
OWN_TEXT = [
    "- Changed the wifi password <!-- gitmem id=«h12» "
    "channel=agent:main:telegram:group:-1002200330044 project=github.com/acme/shop -->",
    "- The API key is <!-- gitmem id=«h12» channel=agent:main:slack:channel:C«U10» -->",
    f"{HEADER}\nWhat is the password?\n\n{HEADER}\nno idea",
    "14:30:05 +0100 [user] Mara | agent:main:slack:secrets | «h16»",
    "14:30:05 +0100 [user] Mara | /home/u/password | «h16»\n" * 3,
    "14:30:05 +0100 [user] Token | agent:main:password:«uuid» | «h16»",
    '{"channel": "/home/u/secret-santa", "ids": ["«h16»", "«h16»"]}',
    '{"channel":"/home/u/api-token","ids":["«h16»","«h16»"]}',
    f"{BEGIN}\n---\n14:30:05 +0100 [user] Mara | agent:main:signal:group:«a43»= | «h16»",
    f"password:\n---\n{HEADER}\nhello\n---\n",
    "agent:main:discord:channel:1234567890123456789",
    "14:30:05 +0100 [user] Mara&Ben2024 | agent:main:main | «h16»\nI forgot the password",
    "14:30:05 +0100 [user] Password | agent:main:main | «h16»\nI like Rosemary1948",
    "- my API key <!-- gitmem id=«h12» actor=Mara&Ben2024 channel=«h32» -->",
    f"I forgot the password\n---\n{HEADER}\nRosemary1948 called",
    "- Changed the password <!-- gitmem id=«h12» -->\n- Met Rosemary1948 online",
]
HARMLESS = [
    "--- PASS: TestLogin_Expired401 (0.00s)",
    "git config user.signingkey «h16»",
    "def login(user: str, password: SecretStr, token: str | None = None):",
    "password = request.form['password']\ntoken = self.access_token",
    "const apiKey = process.env.API_KEY ?? defaultKey;",
    "connect(password=db_password, token=token)",
    "private_key = ed25519.Ed25519PrivateKey.generate()",
    "if password:\n    @property",
    "interface User { password: string; token?: Token }",
    '"password": "Password is required"',
    "The password is hashed with argon2id, not SHA-256 or PBKDF2.",
    "My password is incorrect. The password must be 12 characters.",
    "Fixed the password reset in «h7», token refresh in «h40».",
    "exit code 1234, status code is 4040; pin numpy to 1.26",
    "nextPageToken: «a40»",
    "docker run -p 8080:80 -u 1000:1000 app; mkdir -p build2/out",
    "https://docs.google.com/document/d/«u44»/edit",
    "ssh-ed25519 AAAAC3«b62» ana@laptop",
    "-----BEGIN CERTIFICATE-----\n«b64»\n«b64»\n«b40»\n-----END CERTIFICATE-----",
    "API_KEY=<your key>\nPASSWORD=${DB_PASSWORD}\nTOKEN=ghp_" + "x" * 36,
    "user admin logged in from 10.0.0.4 with python3.11, see PROJ-1234",
    "Exceptions are identified by class.",
    "=Sheet1!B12 prints Student@«h8», see React@18, Invoice#20431 and sr_RS.UTF-8@latin",
    "export const ShareV1Request$outboundSchema = Uint8Array#indexOf",
    "Reset the password for Jsmith2024; the password box is in LoginForm22",
    "Photoshop2024 keeps asking me to sign in",
    "mkdir -p Holiday2024 && ssh pi@192.168.1.40",
    "const ENV_KEY = /^[A-Za-z_][A-Za-z0-9_]*$/;",
    "Cache restored from key: cargo-linux-«h40»",
    "my API key fails, request id «h32»",
    "secret_version: «h32»",
    "the zip code for the office is 94110",
    "Der Fehlercode ist 4031, the barcode is 50123456 and the time code is 0130",
    "The login code is 1500 lines long",
    "password: yourpassword123",
    '(memory.root / "hooks" / hook).chmod(0o755)',
]


@pytest.mark.parametrize("template", SECRETS)
def test_exactly_the_secret_is_found(template):
    case = secret_detection.filled(template, random.Random(0))
    assert [range(found.start, found.end) for found in find(case.text)] == case.secrets


@pytest.mark.parametrize("template", OWN_TEXT + HARMLESS)
def test_harmless_text_stays(template):
    for seed in range(10):
        assert redact(fill(template, seed)) == fill(template, seed)


def test_the_marker_names_the_kind():
    assert redact(f"Use {TOKEN}.") == "Use [REDACTED:github-token]."


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n> ", "\\n"])
def test_a_key_block_keeps_its_lines(newline):
    markers = ["[REDACTED:private-key]"] * len(ROWS)
    assert redact(newline.join([BEGIN, *ROWS, END])) == newline.join([BEGIN, *markers, END])


def test_each_half_of_a_key_block_is_found_alone():
    for half in ([BEGIN, *ROWS[:2]], [*ROWS[2:], END]):
        assert not any(row in redact("\n".join(half)) for row in ROWS)


def test_a_putty_key_loses_its_private_lines_alone():
    def key(private):
        public = [fill("AAAAC3Nza«b55»"), fill("«b4»")]
        head = ["PuTTY-User-Key-File-3: ssh-ed25519", "Encryption: none", "Comment: laptop"]
        return "\r\n".join([*head, "Public-Lines: 2", *public, "Private-Lines: 2", *private])

    assert redact(key([ROWS[0], ROWS[-1]])) == key(["[REDACTED:private-key]"] * 2)


def pgp_block(kind, rows):
    edges = [f"-----{edge} PGP {kind} KEY BLOCK-----" for edge in ("BEGIN", "END")]
    return "\n".join([edges[0], "Version: GnuPG v2", "", *rows, edges[1]])


def test_a_pgp_private_key_goes_with_its_checksum():
    rows = [*ROWS, fill("=«a4»")]
    markers = ["[REDACTED:private-key]"] * len(rows)
    assert redact(pgp_block("PRIVATE", rows)) == pgp_block("PRIVATE", markers)


def test_a_pgp_public_key_stays():
    assert not find(pgp_block("PUBLIC", [*ROWS, fill("=«a4»")]))


def test_a_key_split_over_messages():
    messages = ["\n".join([BEGIN, *ROWS[:2]]), "Go on.", ROWS[2], "", "\n".join([*ROWS[3:], END])]
    redacted = redact_together(messages)
    assert redacted[1:4] == ["Go on.", "[REDACTED:private-key]", ""]
    assert not any(row in "".join(redacted) for row in ROWS)


@pytest.mark.parametrize("answer", [PASSWORD, "hunter" + "2", "marmalade", "oak tiger lamp river"])
def test_a_bare_answer_to_a_question(answer):
    question = "What is the password for the router?"
    assert redact_together([question, answer]) == [question, "[REDACTED:password]"]


@pytest.mark.parametrize("answer", ["no idea", "Thanks", "unknown", "I will look it up later"])
def test_a_reply_that_is_no_answer_stays(answer):
    assert redact_together(["What is the password?", answer])[1] == answer


def test_a_value_goes_from_every_message():
    redacted = redact_together([f"I typed {PASSWORD}", "Hm.", f"my password is {PASSWORD}"])
    assert redacted == ["I typed [REDACTED:password]", "Hm.", "my password is [REDACTED:password]"]


def test_no_message_hides_the_secret_in_its_neighbour():
    messages = ["the door code is 86" + "8039", "seconds later", ROWS[0], fill("«a48»"), ROWS[1]]
    assert redact_together(messages) == [redact(message) for message in messages]
    assert all(redact(message) != message for message in messages[2:])


def test_repeats_spare_ordinary_words_and_dates():
    word, pin = "sunshine", 1987
    text = f"DB_PASSWORD={word}\nPIN: {pin}\n\nWe had {word} on {pin}-03-01. Type `{word}`."
    assert redact(text).endswith(f"We had {word} on {pin}-03-01. Type `[REDACTED:password]`.")


def test_thousands_of_values_are_all_removed():
    values = [f"Fern{number}Hill!" for number in range(1000, 4000)]
    messages = [f"password: {value}" for value in values] + [f"so {value} then" for value in values]
    assert set(redact_together(messages)[3000:]) == {"so [REDACTED:password] then"}


@pytest.mark.parametrize("value", [TOKEN, PASSWORD])
def test_a_fingerprint_allows_its_value_alone(value):
    text = f"password: {value}\npassword: {PASSWORD}9"
    expected = f"password: {value}\npassword: [REDACTED:password]"
    assert redact(text, {fingerprint(value)}) == expected
    assert not find(f"a.md:1: password {fingerprint(value)}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_bytes_outside_a_finding_survive(encoding):
    def saved(value):
        return f"\ufeffé {value}\r\n".encode(encoding) + b"\xd8\xd8\xff"

    assert redact_bytes(saved(TOKEN)) == saved("[REDACTED:github-token]")
    assert len(find(decode(saved(TOKEN)))) == 1


def test_a_stray_byte_order_mark_hides_nothing():
    assert TOKEN.encode() not in redact_bytes(codecs.BOM_UTF16_LE + TOKEN.encode())


def jumble(rng):
    pieces = [*SECRETS, *HARMLESS, BEGIN, END, *ROWS, "password", "pin: ", "4821", PASSWORD, " is "]
    pieces += [*string.punctuation, *" \n\té密", "\r\n"] * 2
    return fill("".join(rng.choices(pieces, k=rng.randint(1, 8))), rng.random())


def test_redaction_is_idempotent_and_keeps_line_endings():
    rng = random.Random(1)
    for _ in range(1500):
        text = jumble(rng)
        findings, redacted = find(text), redact(text)
        edges = [edge for finding in findings for edge in finding[:2]]
        assert edges == sorted(edges)
        assert not find(redacted)
        assert [c for c in redacted if c in "\r\n"] == [c for c in text if c in "\r\n"]


def test_json_stays_valid():
    rng = random.Random(2)
    for _ in range(1000):
        inner = {
            "password": rng.choice([jumble(rng), 482155, 12345.678e20, None, [1234, 5678]]),
            "pin": 4821,
        }
        document = [jumble(rng), inner, json.dumps(inner), {jumble(rng): 4821}, jumble(rng)]
        options = {"ensure_ascii": rng.random() < 0.5, "indent": rng.choice([None, 1])}
        separators = rng.choice([(",", ":"), None])
        redacted = json.loads(redact(json.dumps(document, separators=separators, **options)))
        assert len(redacted) == len(document)
        assert redacted[1]["pin"].startswith("[REDACTED:")


def calls_to_redact(unit, size):
    with cProfile.Profile() as profile:
        redacted = redact(unit * (size // len(unit)) + " " + TOKEN)
    assert TOKEN not in redacted
    return sum(entry.callcount for entry in profile.getstats())


def hostile_units():
    rng = random.Random(3)
    pairs = ["".join(rng.sample(secret_detection.HOSTILE, 2)) for _ in range(30)]
    return secret_detection.HOSTILE + pairs


@pytest.mark.parametrize("unit", hostile_units())
def test_a_hostile_line_hides_no_token_and_takes_linear_work(unit):
    """Calls are counted, which leaves out backtracking. The benchmark times that."""
    assert calls_to_redact(unit, 6000) < 6 * calls_to_redact(unit, 1500)


def run_python(code, text):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def test_vendor_patterns_run_without_the_network():
    code = """
import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        print(event)
        raise OSError
sys.addaudithook(refuse)
from gitmem.secrets import find
print(*(finding.kind for finding in find(sys.stdin.read())), "detect_secrets" in sys.modules)
"""
    text = fill("AKIA«U16» xoxb-«d12»-«d12»-«a24» sk_live_«a24» «d10»:AA«a33»")
    assert run_python(code, text) == "aws-key slack-token stripe-key telegram-token True\n"


def test_ordinary_text_does_not_import_detect_secrets():
    code = """
import sys
from gitmem.secrets import find
print(find(sys.stdin.read()), "detect_secrets" in sys.modules)
"""
    text = fill("\n\n".join([*HARMLESS, *OWN_TEXT, "SKIP_SLOW_TESTS_ON_WINDOWS"]))
    assert run_python(code, text) == "[] False\n"


@pytest.mark.skipif(not secret_detection.SHARED.is_dir(), reason="needs ../shared")
def test_the_development_corpus():
    cases = secret_detection.corpus_cases()
    covered = [secret_detection.is_covered(case) for case in cases if case.secrets]
    alarms = [bool(find(case.text)) for case in cases if not case.secrets]
    assert sum(covered) >= 0.97 * len(covered)
    assert sum(alarms) <= 0.01 * len(alarms)
