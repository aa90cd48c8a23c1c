"""Keeps what a subclass or a user has added to one of our objects, through copying and pickling."""

from types import MemberDescriptorType
from typing import Any

Attributes = tuple[dict[str, Any], dict[str, Any]]  # those in the instance's dict, and those in slots


def added_attributes(instance: object, ours: tuple[str, ...]) -> Attributes:
    slots = {
        name: getattr(instance, name)
        for base in type(instance).__mro__
        for name, member in vars(base).items()
        if isinstance(member, MemberDescriptorType) and "__slots__" in vars(base)
        if name not in ours and hasattr(instance, name)
    }
    return {name: value for name, value in vars(instance).items() if name not in ours}, slots


def restore_attributes(instance: object, attributes: Attributes) -> None:
    vars(instance).update(attributes[0])
    for name, value in attributes[1].items():
        setattr(instance, name, value)
