"""Apache Kafka as a company runs it: with an authorizer, tokens, and auto-creation left on."""

import json

from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    AclOperation,
    AclPermissionType,
    ConfigResource,
    ResourcePatternType,
    ResourceType,
)

from tests.support.apache_kafka import SMALL_AND_QUICK_TO_START, USERNAME, ApacheKafka
from tests.support.maven import JAVA
from tests.support.server_process import wait_until

AWS_SECRET, AWS_REGION = "made-up-secret", "eu-west-3"
_OAUTH = "org.apache.kafka.common.security.oauthbearer"


class CompanyKafka(ApacheKafka):
    """USERNAME may do only what `grant` allows.

    SASL_PLAINTEXT also takes the provider's tokens, and SASL_SSL those signed with AWS_SECRET.
    """

    def __init__(self, directory, provider):
        keys = directory / "keys.json"
        keys.write_text(json.dumps(provider.public_keys))
        oidc, msk = (f"listener.name.sasl_{name}.oauthbearer" for name in ("plaintext", "ssl"))
        login = f"{_OAUTH}.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub=broker"
        aws = f'awsSecret="{AWS_SECRET}" awsRegion="{AWS_REGION}"'
        settings = {
            "auto.create.topics.enable": "true",
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": f"User:ANONYMOUS;User:{provider.CLIENT};User:msk",
            "sasl.enabled.mechanisms": "PLAIN,OAUTHBEARER",
            # With this set, the broker closes a connection when its token expires.
            "connections.max.reauth.ms": 3_600_000,
            "sasl.oauthbearer.jwks.endpoint.url": keys.as_uri(),
            "sasl.oauthbearer.expected.audience": provider.AUDIENCE,
            "sasl.oauthbearer.expected.issuer": provider.ISSUER,
            "sasl.oauthbearer.clock.skew.seconds": 0,
            f"{oidc}.sasl.jaas.config": f"{login};",
            f"{oidc}.sasl.server.callback.handler.class": (
                f"{_OAUTH}.OAuthBearerValidatorCallbackHandler"
            ),
            f"{msk}.sasl.jaas.config": f"{login} {aws};",
            f"{msk}.sasl.server.callback.handler.class": "SignatureCheck",
        }
        allowed = f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={keys.as_uri()}"
        super().__init__(
            directory,
            secure=True,
            settings=settings,
            extra_classes=[JAVA / "msk"],
            jvm=[*SMALL_AND_QUICK_TO_START, allowed],
        )

    def grant(self, permissions):
        """Only these: each a kind of resource, a name that may end in *, and an operation."""
        everything = AclBindingFilter(
            *(ResourceType.ANY, None, ResourcePatternType.ANY, None, None),
            *(AclOperation.ANY, AclPermissionType.ANY),
        )
        bindings = {
            AclBinding(
                ResourceType[kind.upper()],
                name.removesuffix("*"),
                ResourcePatternType["PREFIXED" if name.endswith("*") else "LITERAL"],
                *(f"User:{USERNAME}", "*"),
                AclOperation[operation.replace("Configs", "_Configs").upper()],
                AclPermissionType.ALLOW,
            )
            for kind, name, operation in permissions
        }
        for made in self.admin.create_acls(list(bindings)).values():
            made.result()
        for old in set(self.admin.describe_acls(everything).result()) - bindings:
            only = AclBindingFilter(
                *(old.restype, old.name, old.resource_pattern_type, old.principal, old.host),
                *(old.operation, old.permission_type),
            )
            self.admin.delete_acls([only])[only].result()
        wait_until(lambda: set(self.admin.describe_acls(everything).result()) == bindings, "ACLs")

    def describe(self, topic):
        """Its number of partitions and its retention in days, or None."""
        found = self.admin.list_topics(timeout=10).topics.get(topic)
        if not found:
            return None
        resource = ConfigResource(ResourceType.TOPIC, topic)
        config = self.admin.describe_configs([resource])[resource].result()
        return len(found.partitions), int(config["retention.ms"].value) / 86_400_000
