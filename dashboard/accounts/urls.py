from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.urls import path

urlpatterns = [
    path("login/", auth.LoginView.as_view(), name="login"),
    path("logout/", login_not_required(auth.LogoutView.as_view()), name="logout"),
]
