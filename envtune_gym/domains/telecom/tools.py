"""A phone on one of the carrier's lines, and its 30 tools, with τ²-bench's names and parameters."""

from dataclasses import dataclass, field
from typing import Any, cast

from envtune_gym.core.tool import ToolError, tool
from envtune_gym.domains.telecom import handset
from envtune_gym.domains.telecom.carrier import Carrier, Record
from envtune_gym.domains.telecom.handset import ApnSettings, Handset, NetworkMode, default_apn

Screen = dict[str, Any]


@dataclass
class Telecom(Carrier):
    """The carrier and the customer's phone. The phone reads the carrier's records as they now are."""

    phone: Handset
    payments: list[str] = field(default_factory=list)  # the ids of the bills that it has paid

    @tool(looks_around=True)
    def check_status_bar(self) -> Screen:
        """Read the icons at the top of the phone's screen."""
        phone = self.phone
        icons = ["Airplane Mode"]
        if not phone.airplane_mode:
            icons = [f"{phone.signal.title()} Signal", phone.network] if phone.network else ["No Signal"]
            has_data = phone.mobile_data and phone.network
            icons += ["Data Enabled" if has_data else "Data Disabled"]
            icons += ["Data Saver"] if has_data and phone.data_saver else []
        icons += ["VPN Connected"] if phone.vpn else []
        return {"status_bar": [*icons, f"Battery {phone.battery}%"]}

    @tool(looks_around=True)
    def check_network_status(self) -> Screen:
        """Show the phone's connection, with Airplane Mode, SIM card, mobile data, roaming and Wi-Fi."""
        phone = self.phone
        return {
            "airplane_mode": phone.airplane_mode,
            "sim_status": phone.sim_status,
            "connection": "connected" if phone.network else "no_service",
            "signal": phone.signal,
            "network_type": phone.network or "none",
            "mobile_data": phone.mobile_data,
            "data_roaming": phone.data_roaming,
            "wifi": phone.wifi,
            "wifi_connected": False,
        }

    @tool(looks_around=True)
    def check_network_mode_preference(self) -> Screen:
        """Show which networks the phone is set to use."""
        return {"network_mode": self.phone.network_mode}

    @tool(looks_around=True)
    def check_sim_status(self) -> Screen:
        """Show whether the SIM card is active, missing or locked."""
        return {"sim_status": self.phone.sim_status}

    @tool(looks_around=True)
    def check_data_restriction_status(self) -> Screen:
        """Show whether Data Saver is on."""
        return {"data_saver": self.phone.data_saver}

    @tool(looks_around=True)
    def check_apn_settings(self) -> Screen:
        """Show the access point's name, and its address for picture messages."""
        return {"apn_name": self.phone.apn["apn_name"], "mmsc_url": self.phone.apn["mmsc_url"]}

    @tool(looks_around=True)
    def check_wifi_status(self) -> Screen:
        """Show whether Wi-Fi is on and connected."""
        return {"wifi": self.phone.wifi, "wifi_connected": False}

    @tool(looks_around=True)
    def check_wifi_calling_status(self) -> Screen:
        """Show whether Wi-Fi Calling is on."""
        return {"wifi_calling": self.phone.wifi_calling}

    @tool(looks_around=True)
    def check_vpn_status(self) -> Screen:
        """Show whether a VPN is connected, and how well its server performs."""
        details = {"server_performance": self.phone.vpn_performance} if self.phone.vpn else {}
        return {"vpn_connected": self.phone.vpn, **details}

    @tool(looks_around=True)
    def check_installed_apps(self) -> Screen:
        """List the phone's apps."""
        return {"apps": list(self.phone.apps)}

    @tool(looks_around=True)
    def check_app_status(self, app_name: str) -> Screen:
        """Show the details of an app.

        Args:
            app_name: As in the list of apps.
        """
        return {"app_name": app_name, "permissions": self._permissions(app_name)}

    @tool(looks_around=True)
    def check_app_permissions(self, app_name: str) -> Screen:
        """Show what an app is allowed to use.

        Args:
            app_name: As in the list of apps.
        """
        return self.check_app_status(app_name)

    @tool(looks_around=True)
    def run_speed_test(self) -> Screen:
        """Measure the speed of mobile data."""
        if not self.has_data:
            return {"speed_mbps": 0.0, "rating": "No Connection"}
        rating = next(name for floor, name in handset.RATINGS if self.speed >= floor)
        return {"speed_mbps": self.speed, "rating": rating}

    @tool(looks_around=True)
    def can_send_mms(self) -> Screen:
        """Try to send a picture message."""
        return {"can_send_mms": self.has_mms}

    @tool(looks_around=True)
    def check_payment_request(self) -> Screen:
        """Show the bill that the carrier has asked the customer to pay, if any."""
        bill = self.awaiting_payment(self.customer["customer_id"])
        return {"payment_request": bill and {"bill_id": bill["bill_id"], "amount_due": bill["total_due"]}}

    @tool(irreversible=True)
    def make_payment(self) -> Screen:
        """Pay the bill that the carrier has asked for."""
        bill = self.awaiting_payment(self.customer["customer_id"])
        if bill is None:
            raise ToolError("no_payment_request", "There is nothing to pay")
        bill["status"] = "Paid"
        self.payments.append(bill["bill_id"])
        return {"paid": {"bill_id": bill["bill_id"], "amount": bill["total_due"]}}

    @tool
    def toggle_airplane_mode(self) -> Screen:
        """Switch Airplane Mode on if it is off, and off if it is on."""
        self.phone.airplane_mode = not self.phone.airplane_mode
        self.phone.vpn &= not self.phone.airplane_mode
        return self._searched(airplane_mode=self.phone.airplane_mode)

    @tool
    def toggle_data(self) -> Screen:
        """Switch mobile data on if it is off, and off if it is on."""
        self.phone.mobile_data = not self.phone.mobile_data
        return self._searched(mobile_data=self.phone.mobile_data)

    @tool
    def toggle_roaming(self) -> Screen:
        """Switch the phone's data roaming on if it is off, and off if it is on."""
        self.phone.data_roaming = not self.phone.data_roaming
        return self._searched(data_roaming=self.phone.data_roaming)

    @tool
    def toggle_data_saver_mode(self) -> Screen:
        """Switch Data Saver on if it is off, and off if it is on."""
        self.phone.data_saver = not self.phone.data_saver
        return self._shown(data_saver=self.phone.data_saver)

    @tool
    def toggle_wifi(self) -> Screen:
        """Switch Wi-Fi on if it is off, and off if it is on."""
        if self.phone.airplane_mode:
            raise ToolError("wifi_blocked", "Wi-Fi can't be changed now")
        self.phone.wifi = not self.phone.wifi
        return self._shown(wifi=self.phone.wifi)

    @tool
    def toggle_wifi_calling(self) -> Screen:
        """Switch Wi-Fi Calling on if it is off, and off if it is on."""
        self.phone.wifi_calling = not self.phone.wifi_calling
        return self._shown(wifi_calling=self.phone.wifi_calling)

    @tool
    def set_network_mode_preference(self, mode: str) -> Screen:
        """Choose the networks to use: 4g_5g_preferred, 4g_only, 3g_only or 2g_only.

        Args:
            mode: One of those four.
        """
        if mode not in handset.NETWORK_BY_MODE:
            raise ToolError(
                "unknown_mode", "Invalid mode '{mode}'", mode=mode, modes=list(handset.NETWORK_BY_MODE)
            )
        self.phone.network_mode = cast(NetworkMode, mode)
        return self._searched(network_mode=mode)

    @tool
    def reseat_sim_card(self) -> Screen:
        """Take the SIM card out and put it back in."""
        self.phone.sim_seated = True
        return self._searched(sim_reseated=True)

    @tool(stores=True)
    def set_apn_settings(self, apn_settings: ApnSettings) -> Screen:
        """Replace the access point's settings.

        Args:
            apn_settings: The new ones. Any that are left out get their defaults.
        """
        self.phone.apn = default_apn() | apn_settings
        return self._searched(apn_name=self.phone.apn["apn_name"])

    @tool(irreversible=True)  # the customer's own MMSC address is lost
    def reset_apn_settings(self) -> Screen:
        """Have the access point's settings go back to their defaults at the next reboot."""
        self.phone.apn["reset_at_reboot"] = True
        return self._searched(apn_resets_at_reboot=True)

    @tool
    def connect_vpn(self) -> Screen:
        """Connect the VPN."""
        self.phone.vpn = True
        return self._shown(vpn_connected=True)

    @tool
    def disconnect_vpn(self) -> Screen:
        """Disconnect the VPN."""
        self.phone.vpn = False
        return self._shown(vpn_connected=False)

    @tool
    def grant_app_permission(self, app_name: str, permission: str) -> Screen:
        """Allow an app to use sms, storage, phone or network.

        Args:
            app_name: As in the list of apps.
            permission: One of those four.
        """
        granted, permission = self._permissions(app_name), permission.lower()
        if permission not in handset.PERMISSIONS:
            facts = {"permission": permission, "permissions": list(handset.PERMISSIONS)}
            raise ToolError("unknown_permission", "Invalid permission '{permission}'", **facts)
        self.phone.apps[app_name] = [name for name in handset.PERMISSIONS if name in (*granted, permission)]
        return self._shown(app_name=app_name, granted=permission)

    @tool
    def reboot_device(self) -> Screen:
        """Restart the phone."""
        if self.phone.apn["reset_at_reboot"]:
            self.phone.apn = default_apn()
        return self._searched(rebooted=True)

    @property
    def line(self) -> Record:
        number = self.phone.number
        for line in self.lines.values():
            if line["phone_number"] == number:
                return line
        raise LookupError(f"No line has the phone's number, {number!r}.")

    @property
    def customer(self) -> Record:
        return self.get_customer_by_phone(self.phone.number)

    @property
    def network_in_reach(self) -> str | None:
        """What a search would find."""
        phone = self.phone
        works = phone.sim_status == "active" and not phone.airplane_mode and phone.apn["apn_name"] != "broken"
        return (
            handset.NETWORK_BY_MODE[phone.network_mode] if works and self.line["status"] == "Active" else None
        )

    @property
    def out_of_data(self) -> bool:
        line = self.line
        return bool(
            line["data_used_gb"] >= self.plans[line["plan_id"]]["data_limit_gb"] + line["data_refueling_gb"]
        )

    @property
    def roaming_blocked(self) -> bool:
        return self.phone.abroad and not (self.phone.data_roaming and self.line["roaming_enabled"])

    @property
    def has_data(self) -> bool:
        return (
            bool(self.phone.network)
            and self.phone.mobile_data
            and not (self.roaming_blocked or self.out_of_data)
        )

    @property
    def speed(self) -> float:
        """In Mbps."""
        phone = self.phone
        if phone.network is None or not self.has_data:
            return 0.0
        vpn = handset.POOR_VPN_FACTOR if phone.vpn and phone.vpn_performance == "poor" else 1.0
        saver = handset.DATA_SAVER_FACTOR if phone.data_saver else 1.0
        return round(handset.MEAN_MBPS[phone.network] * handset.SIGNALS[phone.network][1] * (vpn * saver), 2)

    @property
    def has_mms(self) -> bool:
        phone = self.phone
        return (
            self.has_data
            and phone.network != "2G"
            and not (phone.wifi_calling and phone.mms_over_wifi)
            and phone.apn["mmsc_url"] is not None
            and {"sms", "storage"} <= set(phone.apps["messaging"])
        )

    def search(self) -> None:
        self.phone.network = self.network_in_reach

    def _searched(self, **change: Any) -> Screen:
        self.search()
        return self._shown(**change)

    def _shown(self, **change: Any) -> Screen:
        return change | self.check_status_bar()

    def _permissions(self, app_name: str) -> list[str]:
        if app_name not in self.phone.apps:
            raise ToolError(
                "app_not_found", "No app is named '{app}'", app=app_name, apps=list(self.phone.apps)
            )
        return self.phone.apps[app_name]


@dataclass
class RecordingTelecom(Telecom):
    """Adds a tool for the scripted customer, to record a needless request such as "turn off" what is off."""

    @tool
    def find_already_set(self, setting: str, value: str) -> Screen:
        """Go to change a setting as asked, and find it so already.

        Args:
            setting: Which one.
            value: What it was to be set to.
        """
        return {"already_set": True}


PHONE_TOOLS = tuple(name for name in Telecom.tools if name not in Carrier.tools)
ALREADY_SET = "find_already_set"
