"""Settings for accounts and signing in."""

from datetime import timedelta

import environ

_env = environ.Env()

SIGN_IN_APPS = ["axes"]
SIGN_IN_MIDDLEWARE = ["axes.middleware.AxesMiddleware"]

AUTH_USER_MODEL = "annotation.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{check}Validator"}
    for check in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "/sign-in/"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600

# How many reverse proxies add to X-Forwarded-For. HTTPS is always ended by one.
TRUSTED_PROXIES = int(_env.str("BLINDLOCK_PROXIES", "") or _env.str("BLINDLOCK_URL", "").startswith("https:"))

# Name and address together: a stranger locks out neither a person elsewhere nor a whole campus.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "annotation.visitors.client_address"
AXES_LOCKOUT_CALLABLE = "annotation.pages.accounts.sign_in.locked_out"
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_FAILURE_LIMIT = 10
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
# Axes stores a failed form's fields, and `next` may be an invitation.
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address", "next", "current", "again", "csrfmiddlewaretoken"]
AXES_VERBOSE = False

OIDC_ISSUER = _env.str("BLINDLOCK_OIDC_ISSUER", "").rstrip("/")
OIDC_NAME = (_env.str("BLINDLOCK_OIDC_NAME", "") or "OpenID Connect") if OIDC_ISSUER else ""
if OIDC_ISSUER:
    SIGN_IN_APPS += [
        "allauth",
        "allauth.account",
        "allauth.socialaccount",
        "allauth.socialaccount.providers.openid_connect",
    ]
    SIGN_IN_MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware"]
    SOCIALACCOUNT_ADAPTER = "annotation.pages.accounts.oidc.adapter"
    SOCIALACCOUNT_PROVIDERS = {
        "openid_connect": {
            "APPS": [
                {
                    "provider_id": "oidc",
                    "name": OIDC_NAME,
                    "client_id": _env.str("BLINDLOCK_OIDC_CLIENT_ID"),
                    "secret": _env.str("BLINDLOCK_OIDC_CLIENT_SECRET"),
                    "settings": {
                        "server_url": OIDC_ISSUER,
                        "oauth_pkce_enabled": True,
                        "scope": ["openid", "profile"],
                    },
                }
            ]
        }
    }
