"""A password in a connection string is not saved, and all other text is."""

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.core.secrets.redaction import MASK

# The password is between « and ».
CONNECTIONS = [
    "postgresql+psycopg://me:«tangerine77»@db:5432/sales",
    "postgresql://me@server:«p@ss:w0rd#»@db/sales",
    "mysql://me:«ab/cd+ef»@db/sales",
    "redis://:«12345»@cache",
    '{"url": "amqp://me:«pw»@queue","mail":"me@example.org"}',
    "postgresql://db/sales?password=«tangerine77»",
    "postgresql://db/sales?user=me&sslpassword=«a;b,c»&sslmode=require",
    "mssql+pyodbc:///?odbc_connect=DRIVER%3D%7BSQL%7D%3BPWD%3D«a%40b»%3BUID%3Dme",
    "Server=db;Uid=me;Pwd=«tangerine77»",
    "DRIVER={ODBC Driver 18};SERVER=db;UID=me;PWD=«{a;b}}c}»;Encrypt=yes",
    "Password=«two words»;Data Source=db;User ID=me",
    'Data Source = db; User Id = me; Password = «"a;b"»;',
    "Server=db;\nDatabase=sales;\nPassword=«it's&(odd)»;\n",
    "Provider=Microsoft.ACE.OLEDB.12.0;Data Source=a.accdb;Jet OLEDB:Database Password=«pw»;",
    'pyodbc.connect("DSN=sales;PWD=«tangerine77»", timeout=5)',
    "mysql:host=db;dbname=sales;password=«pw»",
    "host=db port=5432 dbname=sales user=me password=«tangerine77»",
    r"password=«'two \' words'» host=db",
    "dbname = sales password = «pw» sslmode = require",
    "connect('host=db connect_timeout=5 password=«a;b»')",
    "jdbc:postgresql://db/sales?user=me&password=«pw»&ssl=true",
    "jdbc:sqlserver://db:1433;encrypt=true;password=«{p w}»;trustServerCertificate=true",
    "jdbc:db2://db:50000/sales:password=«pw»;",
    "jdbc:teradata://db/USER=me,PASSWORD=«pw»,TMODE=ANSI",
    "jdbc:oracle:thin:scott/«tiger»@orcl",
    "scott/«tiger»@db:1521/sales",
    "scott/«tiger»@//db/sales",
    "scott/«tiger»@db.example.org/sales",
    'scott/«"t@ger"»@(DESCRIPTION=(ADDRESS=(HOST=db)))',
    "sqlplus -s scott/«tiger»@orcl",
    "DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=«a+b/c==»;EndpointSuffix=core.windows.net",
    "Endpoint=sb://shop.example/;SharedAccessKeyName=Root;SharedAccessKey=«abc=»",
    "BlobEndpoint=https://shop.example/;SharedAccessSignature=«sv=2024&sig=abc»",
    "https://shop.example/box?sv=2024-01-01&sig=«a%2Bb»&sp=r",
    "cache.example:6380,password=«abc=»,ssl=True",
    "me:«pw»@tcp(db:3306)/sales",
    "md:sales?motherduck_token=«abc.def»",
]
ORDINARY = [
    "Set password=yours in the form; then press Enter.",
    "SELECT * FROM users WHERE user = :user AND password = :password;",
    "UPDATE accounts SET user='a', password='b' WHERE id=1;",
    "SELECT 1 FROM t WHERE host='a' AND password='b'; SELECT user=1",
    "connect(host=host, user=user, password=password)",
    "user = input(); password = getpass();",
    "password = getpass(); user = input();",
    "user = 'me'\npassword = ask()",
    "if user == name and password == typed: pass",
    "HOME=/root PWD=/work USER=me",
    "PWD=/work; ls",
    "Server=db;Uid=me;Pwd={{ password }};",
    "postgresql://me:${PASSWORD}@db/sales",
    "host=db password=%s",
    "Server=db;Uid=me;Pwd=;Encrypt=yes",
    "https://example.org/reset-password?user=me&sig=1",
    "http://localhost:8080?mail=me@example.org",
    '["http://localhost:8080","me@example.org"]',
    "ssh://git@example.org:22/me/a@b",
    "actions/checkout@v4, owner/project@main/docs and library/ubuntu@sha256:1234abcd",
    "Write to sales/support@example.org at 10:30@home.",
]


def saved(texts, tmp_path):
    flow = jb.Flow()
    flow.add(blocks.StoreValueBlock, "node", input=texts)
    flow.save(tmp_path / "a.flow.json")
    return jb.Flow.load(tmp_path / "a.flow.json")["node"].values["input"]


@pytest.mark.parametrize("marked", CONNECTIONS)
def test_the_password_alone_is_masked_and_reported_at_each_save(marked, tmp_path):
    before, rest = marked.split("«")
    password, after = rest.split("»")
    for text in (before + password + after, before + MASK + after):
        with pytest.warns(UserWarning, match=r"node\.input: a secret"):
            assert saved(text, tmp_path) == before + MASK + after


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_saved_as_it_is(text, tmp_path):
    assert saved(text, tmp_path) == text
