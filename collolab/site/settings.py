"""Settings. What differs between sites comes from the environment; docs/hosting.md lists the variables."""

import os
import secrets
import tomllib
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zlib import crc32

import environ
from csp.constants import NONE, SELF
from filelock import FileLock
from platformdirs import user_data_path

import collolab
from collolab.core.base.errors import InputError, require
from collolab.core.linguistics import languages

env = environ.Env()


def secret_key(home: Path) -> str:
    """The site's own key, made on first use. The lock keeps processes that start together to one key."""
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()


# A wheel holds templates, static files and fixtures inside the package, and a checkout beside it.
_PACKAGE = Path(__file__).parents[1]
ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
HOME = Path(os.environ.get("COLLOLAB_HOME") or user_data_path("collolab", appauthor=False)).expanduser().resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
MEDIA_ROOT = HOME / "files"
SECRET_KEY = env.str("COLLOLAB_SECRET_KEY", "") or secret_key(HOME)

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django.forms",
    "axes",
    "django_filters",
    "django_tasks",
    "django_tasks_db",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "collolab.web",
    "collolab.jobs",
    "collocations",
    "survey",
    "evaluation",
    "collolab.site",
]
MIDDLEWARE = [
    "django.middleware.gzip.GZipMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    # Outside of all that sets cookies, so that a repeat gets them too.
    "collolab.site.repeats.RepeatMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "collolab.site.guards.GuardMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "collolab.site.accounts.SignInMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "collolab.site.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

# Database

DATABASES: dict[str, Any] = {
    "default": env.db() if env.str("DATABASE_URL", "") else {"ENGINE": "django.db.backends.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"].setdefault("NAME", HOME / "collolab.sqlite3")
    DATABASES["default"]["OPTIONS"] = {
        # A deferred transaction that turns to writing fails at once instead of waiting its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        # Checkpoints are left to server.checkpoint, which says why. Withdrawn answers are overwritten,
        # and the log keeps no old tail when it starts again.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA wal_autocheckpoint=0;"
        "PRAGMA journal_size_limit=0; PRAGMA secure_delete=ON",
    }
else:
    require("psycopg", "postgres")
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)

# The copies that Collolab saves before an upgrade or a restore hold answers that raters may withdraw later.
SAFETY_COPY_DAYS = 30

TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend", "QUEUES": ["default", "corpus"]}}
# How long a request waits for its work. After that the API answers 202, and a page shows the job.
JOB_WAIT_SECONDS = 10

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "collocations.access.current_project",
                "collolab.site.demo.introduction_context",
                "collolab.site.sharing.views.sharing_context",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "collolab.web.templatetags.components",
            ],
        },
    }
]
FORM_RENDERER = "collolab.web.forms.Renderer"

_PLOTLY = Path(find_spec("plotly").origin).parent / "package_data"  # type: ignore[union-attr, arg-type]
# A report that stands alone has the same styles and the same script for charts as the pages.
_SHARED = _PACKAGE / "core/templates/shared"
STATICFILES_DIRS = [ASSETS / "static", ("shared", _SHARED), ("plotly", _PLOTLY)]
# The address changes with the content, so browsers may keep the files for good.
_CONTENT = b"".join(path.read_bytes() for path in sorted([*(ASSETS / "static").rglob("*.*"), *_SHARED.iterdir()]))
STATIC_URL = f"/static/{crc32(_CONTENT + version('plotly').encode()):x}/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 365 * 86400

# Accounts

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "projects"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword")
]
PASSWORD_RESET_TIMEOUT = 86400
SESSION_COOKIE_NAME = "collolab_session"
# By name and address together, since a campus shares one address.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_CLIENT_IP_CALLABLE = "collolab.web.addresses.pseudonym"
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"

# Hosting

PUBLIC_URL = env.str("COLLOLAB_PUBLIC_URL", "").strip().rstrip("/").lower()
_PUBLIC = urlsplit(PUBLIC_URL)
if PUBLIC_URL and (_PUBLIC.scheme not in ("http", "https") or _PUBLIC.path):
    raise InputError(f"COLLOLAB_PUBLIC_URL is '{PUBLIC_URL}'. It should look like https://collolab.example.org.")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_PUBLIC.hostname])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
CSRF_FAILURE_VIEW = "collolab.site.guards.stale_form"
SENDS_EMAIL = bool(PUBLIC_URL and env.str("COLLOLAB_EMAIL_URL", ""))
if SENDS_EMAIL:
    globals().update(env.email_url("COLLOLAB_EMAIL_URL"), EMAIL_TIMEOUT=20)
DEFAULT_FROM_EMAIL = env.str("COLLOLAB_EMAIL_FROM", f"collolab@{_PUBLIC.hostname or 'localhost'}")
if _PUBLIC.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = _PUBLIC.netloc
    SECURE_REDIRECT_EXEMPT = [r"^health/$"]
    SECURE_HSTS_SECONDS = 365 * 86400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        "style-src": [SELF],
        # Charts become pictures in the browser.
        "img-src": [SELF, "data:", "blob:"],
        "connect-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}

MAX_UPLOAD_BYTES = env.int("COLLOLAB_MAX_UPLOAD_GB", 16) * 2**30
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
# Each holds a descriptor open. The upload page packs a folder into one archive.
DATA_UPLOAD_MAX_NUMBER_FILES = 200

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {
            "class": "collolab.site.logs.DiscreetFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # Its lines hold user names and addresses.
        "axes": {"level": "CRITICAL"},
        "waitress.queue": {"level": "ERROR"},
    },
}

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "collolab.site.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "collolab.web.api_defaults.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "collolab.web.api_defaults.Pagination",
    "DEFAULT_SCHEMA_CLASS": "collolab.web.api.Schema",
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.UserRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"user": env.str("COLLOLAB_API_RATE", "1200/minute")},
    "EXCEPTION_HANDLER": "collolab.web.api.uniform_error",
    # Leaves ?format= to endpoints that take a file's format.
    "URL_FORMAT_OVERRIDE": None,
    "NUM_PROXIES": 0,
}
API_RESPONSES = tomllib.loads((_PACKAGE / "web" / "responses.toml").read_text("utf-8"))
SPECTACULAR_SETTINGS = {
    "TITLE": "Collolab API",
    "DESCRIPTION": "Everything that the pages do. Make a token on your account page, and send it as a bearer token.",
    "VERSION": collolab.__version__,
    "SERVE_INCLUDE_SCHEMA": False,
    # The session's cookie works too, but nobody can type it into the page's box.
    "AUTHENTICATION_WHITELIST": ["collolab.site.tokens.TokenAuthentication"],
    "SCHEMA_PATH_PREFIX": r"/api(/projects/\{project_id\}(?=/.))?",
    "COMPONENT_SPLIT_REQUEST": True,
    "APPEND_COMPONENTS": {"schemas": API_RESPONSES},
    "ENUM_NAME_OVERRIDES": {
        "EvaluationStateEnum": "evaluation.models.SavedEvaluation.State",
        "ItemRoleEnum": "survey.models.ItemRole",
        "JobStateEnum": "collolab.jobs.models.Job.State",
        "LanguageEnum": list(languages.LANGUAGES.items()),
        "ReferenceEnum": ["gold", "dictionary"],
        "RoleEnum": "collocations.models.Role",
        "SurveyStateEnum": "survey.models.State",
    },
    "SWAGGER_UI_DIST": "SIDECAR",
}
