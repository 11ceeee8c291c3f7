from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from stoveops.sites import check_site, install_site


class SiteFileForm(forms.ModelForm):
    class Meta:
        model = Battery
        fields = ["site_file"]
        widgets = {"site_file": forms.Textarea({"rows": 40, "cols": 110, "spellcheck": "false"})}

    def clean_site_file(self) -> str:
        text = self.cleaned_data["site_file"]
        try:
            slug = check_site(text).battery.slug
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        if self.instance.pk and slug != self.instance.slug:
            raise forms.ValidationError(f"The slug cannot change: it is {self.instance.slug}.")
        if not self.instance.pk and Battery.objects.filter(slug=slug).exists():
            raise forms.ValidationError(f"There is already a battery with the slug {slug}.")
        return text


@admin.register(Battery)
class BatteryAdmin(admin.ModelAdmin):
    form = SiteFileForm
    list_display = ["name", "slug", "revision"]

    def save_model(self, request: HttpRequest, obj: Battery, form: Any, change: bool) -> None:
        obj.pk = install_site(obj.site_file, request.user).pk
        obj.refresh_from_db()

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
