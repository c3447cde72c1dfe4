from django.urls import path

from studio import examples

urlpatterns = [
    path("apps/<slug:name>/examples", examples.add_example, name="add_example"),
    path("apps/<slug:name>/source", examples.flow_source, name="flow_source"),
]
