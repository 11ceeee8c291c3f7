from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext as _

from stoveops.access.admin_base import ScopedAdmin
from stoveops.access.roles import Role, roles_of
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from stoveops.sites import check_site, install_site
from stoveops.speech import retold


class SiteFileForm(forms.ModelForm):
    may_link = False

    class Meta:
        model = Battery
        fields = ["site_file"]
        widgets = {"site_file": forms.Textarea({"rows": 40, "cols": 110, "spellcheck": "false"})}

    def clean_site_file(self) -> str:
        text = self.cleaned_data["site_file"]
        try:
            site = check_site(text)
        except InputError as error:
            raise forms.ValidationError(retold(error)) from None
        slug = site.battery.slug
        if self.instance.pk and slug != self.instance.slug:
            raise forms.ValidationError(_("The slug cannot change: it is %s.") % self.instance.slug)
        if not self.instance.pk and Battery.objects.filter(slug=slug).exists():
            raise forms.ValidationError(_("There is already a battery with the slug %s.") % slug)
        # A link can name any battery's PLC, and be sent any secret that the server can read.
        if not self.may_link and site.link != self.instance.site.link:
            raise forms.ValidationError(_("Only an engineer of every battery may change the link."))
        return text


@admin.register(Battery)
class BatteryAdmin(ScopedAdmin):
    slug_field = "slug"
    form = SiteFileForm
    list_display = ["name", "slug", "revision"]

    def save_model(self, request: HttpRequest, obj: Battery, form: Any, change: bool) -> None:
        obj.pk = install_site(obj.site_file, request.user).pk
        obj.refresh_from_db()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return Role.ENGINEER in roles_of(request.user)

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, *args, **kwargs)  # a new class for each request
        form.may_link = Role.ENGINEER in roles_of(request.user)
        return form
