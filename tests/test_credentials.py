import pytest

from gaai import credentials


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("GITHUB_PAT", "plain-words", "plain-words"),
        ("DB_PASS", "hunter22", "hunter22"),
        ("MYSQL_PWD", "hunter22", "hunter22"),
        ("Anthropic__ApiKey", "hunter22", "hunter22"),
        ("ANYTHING", "ghp_123456", "ghp_123456"),
        ("DATABASE", "postgres://me:hunter%2F22@db/x", "hunter/22"),
        ("CACHE", "redis://:hunter22@db", "hunter22"),
        ("REMOTE", "https://ghp_123456@example.invalid/r", "ghp_123456"),
        ("SERVICE", "https://example.invalid/v1?page=2&api_key=hunter22&x=1", "hunter22"),
        ("DB", "Server=db;User Id=me;Password=hunter22;Encrypt=true", "hunter22"),
        ("ODBC", "Driver=x;Pwd=hunter22", "hunter22"),
        ("STORAGE", "AccountName=a;AccountKey=aGVsbG8=;Endpoint=b", "aGVsbG8="),
        ("OPTIONS", "--verbose --api-key hunter22", "hunter22"),
    ],
)
def test_what_is_kept_from_a_lesson_is_also_kept_from_a_recording(name, value, secret):
    assert credentials.is_secret(name, value)
    assert secret in credentials.in_variables({name: value})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PWD", "/home/me/course"),
        ("PATH", "/usr/bin"),
        ("GIT_AUTHOR_NAME", "Dorian"),
        ("TOKENIZERS_PARALLELISM", "false"),
        ("REMOTE", "ssh://git@example.invalid/r"),
        ("SERVICE", "https://example.invalid/?page=second"),
    ],
)
def test_what_is_no_secret(name, value):
    assert not credentials.is_secret(name, value)
    assert credentials.in_variables({name: value}) == set()
