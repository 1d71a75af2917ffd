"""A phone's settings, and τ²-bench's figures for its network."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from typing_extensions import TypedDict

NetworkMode: TypeAlias = Literal["4g_5g_preferred", "4g_only", "3g_only", "2g_only"]

NETWORK_BY_MODE = {"4g_5g_preferred": "5G", "4g_only": "4G", "3g_only": "3G", "2g_only": "2G"}
# The signal of each network here, and the share of its mean speed that such a signal gives.
SIGNALS = {"2G": ("poor", 0.2), "3G": ("fair", 0.5), "4G": ("good", 0.8), "5G": ("excellent", 1.0)}
MEAN_MBPS = {"2G": 0.25, "3G": 3.0, "4G": 55.0, "5G": 275.0}
RATINGS = ((100, "Excellent"), (25, "Good"), (5, "Fair"), (1, "Poor"), (0, "Very Poor"))
POOR_VPN_FACTOR = 0.1
DATA_SAVER_FACTOR = 0.2
PERMISSIONS = ("sms", "storage", "phone", "network")


class ApnSettings(TypedDict, total=False):
    apn_name: Literal["internet", "broken"]
    reset_at_reboot: bool
    mms_apn: str | None
    mmsc_url: str | None
    mms_proxy: str | None
    mms_port: int | None


def default_apn() -> ApnSettings:
    return {
        "apn_name": "internet",
        "reset_at_reboot": False,
        "mms_apn": "mms",
        "mmsc_url": "http://mms.carrier.com/mms/wapenc",
        "mms_proxy": None,
        "mms_port": None,
    }


@dataclass
class Handset:
    """A phone, and where it is.

    Attributes:
        network: What it registered on when it last searched. A change at the carrier takes a new search.
        sim_lock: `pin` or `puk` if the SIM card is locked, which no tool undoes.
        mms_over_wifi: Wi-Fi Calling takes picture messages too, which the carrier does not support.
        vpn_performance: That of the VPN's server, whenever it is connected.
        apps: The permissions of each.
    """

    number: str
    abroad: bool = False
    network: str | None = "5G"
    battery: int = 80
    airplane_mode: bool = False
    sim_seated: bool = True
    sim_lock: str | None = None
    mobile_data: bool = True
    data_roaming: bool = False
    data_saver: bool = False
    network_mode: NetworkMode = "4g_5g_preferred"
    apn: ApnSettings = field(default_factory=default_apn)
    wifi: bool = False
    wifi_calling: bool = False
    mms_over_wifi: bool = False
    vpn: bool = False
    vpn_performance: str = "excellent"
    apps: dict[str, list[str]] = field(
        default_factory=lambda: {"messaging": ["sms", "storage", "phone"], "browser": ["storage", "network"]}
    )

    @property
    def sim_status(self) -> str:
        if not self.sim_seated:
            return "missing"
        return f"locked_{self.sim_lock}" if self.sim_lock else "active"

    @property
    def signal(self) -> str:
        return SIGNALS[self.network][0] if self.network else "none"
