from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from accounts.sign_in import redeem


@login_not_required
@require_GET
def sign_in(request: HttpRequest, token: str = "") -> HttpResponse:
    if token and (user := redeem(token)):
        auth.login(request, user)
    if request.user.is_authenticated:
        return redirect("home")
    context = {"link_failed": bool(token)}
    return render(request, "accounts/sign_in.html", context, status=403 if token else 200)
