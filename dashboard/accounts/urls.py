from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from dashboard.accounts import views

urlpatterns = [
    path("login/", views.LoginView.as_view(), name="login"),
    # Open, so that someone who has lost every role can still leave.
    path("logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("password/", views.PasswordChangeView.as_view(), name="password_change"),
]
