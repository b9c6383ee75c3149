"""Settings, read from `GENESIFT_*` environment variables."""

import re
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

PREFIX = "GENESIFT_"
GIB = 2**30


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    api_key: SecretStr | None = None
    url: str | None = None

    trusted_proxies: str | None = None
    root_path: str = ""

    data_dir: Path = Field(default_factory=lambda: user_data_path("genesift"))
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    storage_url: str | None = None

    max_upload_bytes: int = Field(2 * GIB, gt=0)
    max_samples: int = Field(20_000, gt=0)
    max_features: int = Field(1_000_000, gt=0)
    max_values: int = Field(250_000_000, gt=0)
    max_model_bytes: int = Field(GIB // 2, gt=0)
    upload_seconds: float = Field(3600, gt=0)
    read_processes: int = Field(2, gt=0)
    read_seconds: float = Field(600, gt=0)
    read_memory_bytes: int = Field(12 * GIB, gt=0)
    request_processes: int = Field(2, gt=0)
    request_seconds: float = Field(600, gt=0)
    request_memory_bytes: int = Field(12 * GIB, gt=0)

    max_active_jobs: int = Field(1000, gt=0)

    webhook_hosts: str = ""
    webhook_seconds: float = Field(20, gt=0, le=60)
    webhook_ca_file: Path | None = None
    retention_days: float | None = Field(None, gt=0)
    log_level: Literal["info", "warning", "error"] = "info"

    max_worker_deaths: int = Field(20, gt=0)
    lease_seconds: float = Field(15, ge=1)
    unit_seconds: float = Field(6 * 3600, gt=0)
    unit_memory_bytes: int = Field(16 * GIB, gt=0)

    @field_validator("root_path")
    @classmethod
    def _check_root_path(cls, path: str) -> str:
        path = path.rstrip("/")
        if not re.fullmatch(r"(/[A-Za-z0-9._~-]+)*", path):
            raise ValueError("give a path such as /genesift")
        return path

    def allows_webhook(self, host: str, port: int) -> bool:
        allowed = {entry.strip().lower() for entry in self.webhook_hosts.split(",")} - {""}
        host = f"[{host}]" if ":" in host else host
        return not allowed.isdisjoint({host.lower(), f"{host.lower()}:{port}"})

    def as_environment(self) -> dict[str, str]:
        """The variables that give a child process these settings."""
        return {
            PREFIX + name.upper(): value.get_secret_value() if isinstance(value, SecretStr) else str(value)
            for name, value in self
            if value is not None
        }
