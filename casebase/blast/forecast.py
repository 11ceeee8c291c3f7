"""Make a forecast by the battery's chosen method, and say when it should not be trusted."""

from casebase.blast.adapted import adapted_forecast
from casebase.blast.case import Blow
from casebase.blast.library import Library, Method
from casebase.blast.prediction import Prediction
from casebase.blast.published import published_forecast
from stoveops.process.advice import Phrase, say
from stoveops.process.site import Site


def forecast(site: Site, library: Library, query: Blow) -> Prediction:
    if library.settings.method is Method.PUBLISHED:
        prediction = published_forecast(library, query)
    else:
        prediction = adapted_forecast(site, library, query)
    prediction.warnings = _warnings(library, query, prediction)
    return prediction


def _warnings(library: Library, query: Blow, prediction: Prediction) -> list[Phrase]:
    settings, warnings = library.settings, []
    if len(library) < settings.min_cases:
        warnings.append(
            say(
                "Too few cases: {count} approved, and {needed} are needed for a sound forecast.",
                count=len(library),
                needed=settings.min_cases,
            )
        )
    if prediction.citations and prediction.citations[0].distance > settings.max_distance:
        warnings.append(
            say(
                "No similar case: the nearest is {distance:.1f} standard deviations away.",
                distance=prediction.citations[0].distance,
            )
        )
    if query.start_ms is not None and "heating_minutes" not in query.values:
        warnings.append(say("The burn was not fully recorded, so this forecast is less certain."))
    return warnings
