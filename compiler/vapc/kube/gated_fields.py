"""The fields that a server drops while their feature gate is off. `Release.has` says which gates are."""

from __future__ import annotations

from functools import cache

from vapc.releases import Release


def _in_devices(*fields: str) -> str:
    return " ".join(f"resource.{holder}.{field}" for holder in ("BasicDevice", "Device") for field in fields)


def _in_requests(field: str) -> str:
    holders = ("DeviceRequest", "DeviceSubRequest", "ExactDeviceRequest")
    return " ".join(f"resource.{holder}.{field}" for holder in holders)


def _in_pod_groups(*fields: str) -> str:
    return " ".join(
        f"scheduling.{holder}.{field}" for holder in ("PodGroupSpec", "PodGroupTemplate") for field in fields
    )


# Each gate with its fields. `Kind:` limits a field to that kind.
GATED_FIELDS = {
    "APIServerWebhookAuthenticationToken": "authentication.TokenRequestSpec.attestations",
    "AtomicWriteVolumeUserFields": """
        core.ClusterTrustBundleProjection.user core.ConfigMapVolumeSource.defaultUser core.DownwardAPIVolumeFile.user
        core.DownwardAPIVolumeSource.defaultUser core.KeyToPath.user core.PodCertificateProjection.user
        core.ProjectedVolumeSource.defaultUser core.SecretVolumeSource.defaultUser
        core.ServiceAccountTokenProjection.user
    """,
    "AuthorizeWithSelectors": """
        authorization.ResourceAttributes.fieldSelector authorization.ResourceAttributes.labelSelector
    """,
    "ClusterTrustBundleProjection": "core.VolumeProjection.clusterTrustBundle",
    "ContainerRestartRules": "core.Container.restartPolicyRules core.EphemeralContainer.restartPolicyRules",
    "ContainerStopSignals": "core.Lifecycle.stopSignal",
    "CoordinatedLeaderElection": "coordination.LeaseSpec.preferredHolder coordination.LeaseSpec.strategy",
    "CRDObservedGenerationTracking": """
        apiextensions.CustomResourceDefinitionCondition.observedGeneration
        apiextensions.CustomResourceDefinitionStatus.observedGeneration
    """,
    "CSIServiceAccountTokenSecrets": "storage.CSIDriverSpec.serviceAccountTokenInSecrets",
    "CSIVolumeHealth": "core.PersistentVolumeClaimStatus.healthStatus core.PodStatus.volumeHealth",
    "CustomResourceFieldSelectors": "apiextensions.CustomResourceDefinitionVersion.selectableFields",
    "DeploymentReplicaSetTerminatingReplicas": """
        apps.DeploymentStatus.terminatingReplicas apps.ReplicaSetStatus.terminatingReplicas
    """,
    "DRAAdminAccess": """
        resource.DeviceRequest.adminAccess resource.DeviceRequestAllocationResult.adminAccess
        resource.ExactDeviceRequest.adminAccess
    """,
    "DRAConsumableCapacity": f"""
        {_in_devices("allowMultipleAllocations")} {_in_requests("capacity")} resource.DeviceCapacity.requestPolicy
        resource.AllocatedDeviceStatus.shareID resource.DeviceConstraint.distinctAttribute
        resource.DeviceRequestAllocationResult.consumedCapacity resource.DeviceRequestAllocationResult.shareID
    """,
    "DRAControlPlaneController": """
        resource.AllocationResult.controller resource.DeviceClassSpec.suitableNodes
        ResourceClaim:resource.ResourceClaimSpec.controller resource.ResourceClaimStatus.deallocationRequested
    """,
    "DRADerivedAttributes": _in_requests("derivedAttributes"),
    "DRADeviceBindingConditions": f"""
        {_in_devices("bindingConditions", "bindingFailureConditions", "bindsToNode")}
        resource.AllocationResult.allocationTimestamp resource.DeviceRequestAllocationResult.bindingConditions
        resource.DeviceRequestAllocationResult.bindingFailureConditions
    """,
    "DRADeviceCompatibilityGroups": "resource.DeviceCounterConsumption.compatibilityGroups",
    "DRADeviceTaints": f"{_in_devices('taints')} {_in_requests('tolerations')}",
    "DRAExtendedResource": "core.PodStatus.extendedResourceClaimStatus resource.DeviceClassSpec.extendedResourceName",
    "DRAListTypeAttributes": """
        resource.DeviceAttribute.bools resource.DeviceAttribute.ints resource.DeviceAttribute.strings
        resource.DeviceAttribute.versions
    """,
    "DRANodeAllocatableResources": f"""
        {_in_devices("nodeAllocatableResourceMappings", "nodeAllocatableResources")}
        core.PodStatus.nodeAllocatableResourceClaimStatuses
    """,
    "DRAOptionalNodeOperations": """
        resource.DeviceRequestAllocationResult.skipNodeOperations resource.ResourceSliceSpec.skipNodeOperations
    """,
    "DRAPartitionableDevices": f"""
        {_in_devices("allNodes", "consumesCounters", "nodeName", "nodeSelector")}
        resource.ResourceSliceSpec.perDeviceNodeSelection resource.ResourceSliceSpec.sharedCounters
    """,
    "DRAPartitionableDevicesType": "resource.ResourceSliceSpec.partitionTypeAttribute",
    "DRAPrioritizedList": "resource.DeviceRequest.firstAvailable",
    "DRAResourceClaimDeviceStatus": "resource.ResourceClaimStatus.devices",
    "DRAWorkloadResourceClaims": f"{_in_pod_groups('resourceClaims')} scheduling.PodGroupStatus.resourceClaimStatuses",
    "DynamicResourceAllocation": """
        core.PodSpec.resourceClaims core.PodStatus.resourceClaimStatuses core.ResourceRequirements.claims
    """,
    "EmptyDirVolumeMode": "core.EmptyDirVolumeSource.mode",
    "EnvFiles": "core.EnvVarSource.fileKeyRef",
    "EvictionRequestAPI": "core.PodSpec.evictionResponders",
    "GenericWorkload": "core.PodSpec.schedulingGroup core.PodSpec.workloadRef",
    "GRPCContainerProbeTLS": "core.GRPCAction.mode",
    "H2CContainerProbe": "core.HTTPGetAction.protocol",
    "HostnameOverride": "core.PodSpec.hostnameOverride",
    "HPAConfigurableTolerance": "autoscaling.HPAScalingRules.tolerance",
    "HPAGeneration": "autoscaling.HorizontalPodAutoscalerCondition.observedGeneration",
    "ImageVolume": "core.Volume.image",
    "ImageVolumeWithDigest": "core.VolumeMountStatus.volumeStatus",
    "InPlacePodLevelResourcesVerticalScaling": "core.PodStatus.allocatedResources core.PodStatus.resources",
    "InPlacePodVerticalScaling": "core.Container.resizePolicy core.EphemeralContainer.resizePolicy",
    "InPlacePodVerticalScalingSchedulerPreemption": "core.NodeSpec.podPreemptionPolicy",
    "JobBackoffLimitPerIndex": "Job:batch.JobSpec.backoffLimitPerIndex Job:batch.JobSpec.maxFailedIndexes",
    "JobManagedBy": "Job:batch.JobSpec.managedBy",
    "JobPodReplacementPolicy": "Job:batch.JobSpec.podReplacementPolicy",
    "JobSuccessPolicy": "Job:batch.JobSpec.successPolicy",
    "MatchLabelKeysInPodAffinity": "core.PodAffinityTerm.matchLabelKeys core.PodAffinityTerm.mismatchLabelKeys",
    "MatchLabelKeysInPodTopologySpread": "core.TopologySpreadConstraint.matchLabelKeys",
    "MaxUnavailableStatefulSet": "apps.RollingUpdateStatefulSetStrategy.maxUnavailable",
    "MutableCSINodeAllocatableCount": """
        storage.CSIDriverSpec.nodeAllocatableUpdatePeriodSeconds VolumeAttachment:storage.VolumeError.errorCode
    """,
    "NodeDeclaredFeatures": "core.NodeStatus.declaredFeatures",
    "NodeInclusionPolicyInPodTopologySpread": """
        core.TopologySpreadConstraint.nodeAffinityPolicy core.TopologySpreadConstraint.nodeTaintsPolicy
    """,
    "PodCertificateRequest": "core.VolumeProjection.podCertificate",
    "PodLevelResources": "core.PodSpec.resources",
    "PodObservedGenerationTracking": "core.PodCondition.observedGeneration core.PodStatus.observedGeneration",
    "PreferSameTrafficDistribution": "discovery.EndpointHints.forNodes",
    "RecoverVolumeExpansionFailure": """
        PersistentVolumeClaim:core.PersistentVolumeClaimStatus.allocatedResources
        PersistentVolumeClaim:core.PersistentVolumeClaimStatus.allocatedResourceStatuses
    """,
    "RecursiveReadOnlyMounts": "core.VolumeMount.recursiveReadOnly",
    "ResourceHealthStatus": "core.ContainerStatus.allocatedResourcesStatus",
    "ResourceHealthStatusMessage": "core.ResourceHealth.message",
    "SELinuxChangePolicy": "core.PodSecurityContext.seLinuxChangePolicy",
    "SELinuxMountReadWriteOncePod": "storage.CSIDriverSpec.seLinuxMount",
    "ServiceTrafficDistribution": "core.ServiceSpec.trafficDistribution",
    "SupplementalGroupsPolicy": "core.PodSecurityContext.supplementalGroupsPolicy",
    "TopologyAwareWorkloadScheduling": _in_pod_groups("schedulingConstraints"),
    "UserNamespacesSupport": "core.PodSpec.hostUsers",
    "VolumeAttributesClass": """
        core.PersistentVolumeSpec.volumeAttributesClassName
        PersistentVolumeClaim:core.PersistentVolumeClaimSpec.volumeAttributesClassName
        PersistentVolumeClaim:core.PersistentVolumeClaimStatus.currentVolumeAttributesClassName
        PersistentVolumeClaim:core.PersistentVolumeClaimStatus.modifyVolumeStatus
    """,
    "VolumeBindMountOptions": "core.VolumeMount.bindMountOptions",
    "VolumeLimitScaling": "storage.CSIDriverSpec.preventPodSchedulingIfMissing",
    "WorkloadWithJob": "batch.JobSpec.scheduling",
}
DROPPED_WITH_HOLDER = ("core.Lifecycle.stopSignal", "core.Volume.image")
"""Gated fields that take more with them. Decoding leaves them for a rule in computed_defaults.py to drop."""


@cache
def _gates_by_field() -> dict[str, str]:
    return {field: gate for gate, fields in GATED_FIELDS.items() for field in fields.split()}


def closed_gate(kind: str, field: str, release: Release) -> str | None:
    """The gate that keeps a field such as `core.PodSpec.hostUsers` out of objects of this kind, if one does."""
    gate = _gates_by_field().get(field) or _gates_by_field().get(f"{kind}:{field}")
    return gate if gate and release.has_off(gate) and field not in release.profile.leaked_fields else None
