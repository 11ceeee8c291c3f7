"""Log in, and change one's own password."""

import math
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import forms, views
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponse
from django.utils.translation import gettext as _

from stoveops.access.people import record_password
from stoveops.access.throttle import remember_console
from stoveops.audit.log import SYSTEM, record
from stoveops.process.advice import say
from stoveops.process.errors import InputError

LOCKED = "locked"


class LoginForm(forms.AuthenticationForm):
    request: Any  # django-axes leaves its findings on it

    def clean(self) -> dict[str, Any]:
        try:
            return super().clean()
        except InputError as error:  # the directory is away
            raise ValidationError(str(error)) from None

    def get_invalid_login_error(self) -> ValidationError:
        if not self.request.axes_locked_out:
            return super().get_invalid_login_error()
        name, just_now = self.cleaned_data["username"], self.request.axes_failures_since_start
        # Made-up names are left out, or a stranger could fill a log that is never emptied.
        if just_now and User.objects.filter(username__iexact=name).exists():
            summary = say("Paused logins as {name} after too many wrong passwords.", name=name)
            record(SYSTEM, "login", summary, address=self.request.axes_ip_address)
        message = _(
            "Too many wrong passwords for this name. Try it again in %(minutes)d min. "
            "Other names can still log in here."
        )
        minutes = math.ceil(settings.AXES_COOLOFF_TIME.total_seconds() / 60)
        return ValidationError(message, LOCKED, {"minutes": minutes})


class LoginView(views.LoginView):
    form_class = LoginForm

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        remember_console(self.request, response, form.get_user().username)
        return response

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error("__all__", LOCKED):
            response.status_code = HTTPStatus.TOO_MANY_REQUESTS
            response["Retry-After"] = round(settings.AXES_COOLOFF_TIME.total_seconds())
        return response


class PasswordChangeView(views.PasswordChangeView):
    template_name = "registration/password.html"
    success_url = "/"

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        record_password(form.user, form.user)
        messages.success(self.request, _("Your password is changed. Your other logins have ended."))
        return super().form_valid(form)
