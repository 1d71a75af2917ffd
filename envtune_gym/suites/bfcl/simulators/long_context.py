"""The simulators of `long_context` tasks, whose results are padded with BFCL's filler text."""

from collections.abc import Mapping
from typing import Any, Literal

from envtune_gym.domains.travel.flights import BASE_FARES, fare_factor
from envtune_gym.domains.travel.tools import Travel, TravelClass
from envtune_gym.domains.vehicle.tools import Gauge
from envtune_gym.suites.bfcl.data import load_data
from envtune_gym.suites.bfcl.simulators.quirks import BFCLTrading, BFCLVehicle

_SECTOR_FILLER = {"Technology": "TECHNOLOGY_EXTENSION", "Automobile": "AUTOMOBILE_EXTENSION"}


def _filler() -> Mapping[str, Any]:
    """Looked up on use, so that no copy of a world carries it."""
    return load_data().filler


class PaddedTrading(BFCLTrading):
    def get_stock_info(self, symbol: str) -> dict[str, Any]:
        averages = {"MA(5)": _filler()["MA_5_EXTENSION"], "MA(20)": _filler()["MA_20_EXTENSION"]}
        return super().get_stock_info(symbol) | averages

    def get_available_stocks(self, sector: str) -> dict[str, list[str]]:
        stocks = super().get_available_stocks(sector)["stock_list"]
        return {"stock_list": stocks + _filler()[_SECTOR_FILLER[sector]]}

    def get_watchlist(self) -> list[str]:
        self._require_login()
        return self.watchlist + [symbol for symbol in _filler()["WATCH_LIST_EXTENSION"] if symbol is not ...]

    def get_order_details(self, order_id: int) -> dict[str, Any]:
        order = super().get_order_details(order_id)
        texts = _filler()["ORDER_DETAIL_EXTENSION"]
        return order | {"metadata": {key: texts[key].replace("{symbol}", order["symbol"]) for key in texts}}

    def get_transaction_history(
        self, start_date: str | None = None, end_date: str | None = None
    ) -> dict[str, list[dict[str, Any]]]:
        history = super().get_transaction_history(start_date, end_date)["transaction_history"]
        return {"transaction_history": history + _filler()["TRANSACTION_HISTORY_EXTENSION"]}


class PaddedTravel(Travel):
    def get_flight_cost(
        self, travel_from: str, travel_to: str, travel_date: str, travel_class: TravelClass
    ) -> dict[str, list[float]]:
        super().get_flight_cost(travel_from, travel_to, travel_date, travel_class)  # the route must exist
        factor = fare_factor(travel_date, travel_class)
        return {"travel_cost_list": [fare * factor for fare in BASE_FARES.values()]}

    def book_flight(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return super().book_flight(*args, **kwargs) | {"booking_history": self.bookings}


class PaddedVehicle(BFCLVehicle):
    def activateParkingBrake(self, mode: Literal["engage", "release"]) -> dict[str, Any]:
        manual = {"parkingBrakeInstruction": _filler()["PARKING_BRAKE_INSTRUCTION"]}
        return manual | super().activateParkingBrake(mode)

    def displayCarStatus(self, option: Gauge) -> dict[str, Any]:
        return {"metadata": _filler()["CAR_STATUS_METADATA_EXTENSION"]} | super().displayCarStatus(option)

    def check_tire_pressure(self) -> dict[str, Any]:
        return super().check_tire_pressure() | {"car_info": _filler()["CAR_STATUS_METADATA_EXTENSION"]}

    def get_outside_temperature_from_google(self) -> dict[str, Any]:
        return {**_filler()["LONG_WEATHER_EXTENSION"], **super().get_outside_temperature_from_google()}

    def estimate_distance(self, cityA: str, cityB: str) -> dict[str, Any]:
        return super().estimate_distance(cityA, cityB) | {
            "intermediaryCities": _filler()["INTERMEDIARY_CITIES"]
        }
