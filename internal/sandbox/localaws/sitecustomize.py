"""Python runs this before moto, which would spend half its time working out the same three answers again."""

import copy
import functools

from moto import backends
from moto.core import responses
from moto.iam.models import IAMBackend

# For each call.
responses.method_names_from_class = functools.cache(responses.method_names_from_class)
services = list(backends.list_of_moto_modules())
backends.list_of_moto_modules = lambda: services

# For each account. It gets copies, since a policy counts its attachments.
read_policies, policies = IAMBackend._init_aws_policies, {}


def copy_policies(iam):
    if iam.region_name not in policies:
        policies[iam.region_name] = read_policies(iam)
    return [copy.copy(policy) for policy in policies[iam.region_name]]


IAMBackend._init_aws_policies = copy_policies
