"""The fields that a server drops because their feature gate is off.

Gates are as on a stock server, except that those which vapc's device and storage policies need count as on:
DynamicResourceAllocation, DRAAdminAccess, DRAPrioritizedList and MutableCSINodeAllocatableCount.
"""

from __future__ import annotations

from vapc.releases import Release

# Each gate with the first minor release that has it on, or None, and its fields. `Kind:` limits a field to that kind.
_GATES: dict[str, tuple[int | None, str]] = {
    "AuthorizeWithSelectors": (
        32,
        "authorization.ResourceAttributes.fieldSelector authorization.ResourceAttributes.labelSelector",
    ),
    "ClusterTrustBundleProjection": (None, "core.VolumeProjection.clusterTrustBundle"),
    "ContainerRestartRules": (None, "core.Container.restartPolicyRules core.EphemeralContainer.restartPolicyRules"),
    "ContainerStopSignals": (None, "core.Lifecycle.stopSignal"),
    "CoordinatedLeaderElection": (None, "coordination.LeaseSpec.preferredHolder coordination.LeaseSpec.strategy"),
    "CustomResourceFieldSelectors": (31, "apiextensions.CustomResourceDefinitionVersion.selectableFields"),
    "DeploymentReplicaSetTerminatingReplicas": (
        None,
        "apps.DeploymentStatus.terminatingReplicas apps.ReplicaSetStatus.terminatingReplicas",
    ),
    "DRAConsumableCapacity": (
        None,
        """resource.BasicDevice.allowMultipleAllocations resource.Device.allowMultipleAllocations
        resource.DeviceCapacity.requestPolicy resource.DeviceRequest.capacity resource.DeviceSubRequest.capacity
        resource.ExactDeviceRequest.capacity""",
    ),
    "DRAControlPlaneController": (
        None,
        """resource.AllocationResult.controller resource.DeviceClassSpec.suitableNodes
        ResourceClaim:resource.ResourceClaimSpec.controller resource.ResourceClaimStatus.deallocationRequested""",
    ),
    "DRADeviceBindingConditions": (
        None,
        """resource.AllocationResult.allocationTimestamp
        resource.BasicDevice.bindingConditions resource.BasicDevice.bindingFailureConditions
        resource.BasicDevice.bindsToNode resource.Device.bindingConditions resource.Device.bindingFailureConditions
        resource.Device.bindsToNode resource.DeviceRequestAllocationResult.bindingConditions
        resource.DeviceRequestAllocationResult.bindingFailureConditions""",
    ),
    "DRADeviceTaints": (None, "resource.BasicDevice.taints resource.Device.taints"),
    "DRAExtendedResource": (
        None,
        "core.PodStatus.extendedResourceClaimStatus resource.DeviceClassSpec.extendedResourceName",
    ),
    "DRAPartitionableDevices": (
        None,
        """resource.BasicDevice.allNodes resource.BasicDevice.consumesCounters resource.BasicDevice.nodeName
        resource.BasicDevice.nodeSelector resource.Device.allNodes resource.Device.consumesCounters
        resource.Device.nodeName resource.Device.nodeSelector resource.ResourceSliceSpec.perDeviceNodeSelection
        resource.ResourceSliceSpec.sharedCounters""",
    ),
    "DRAResourceClaimDeviceStatus": (33, "resource.ResourceClaimStatus.devices"),
    "EnvFiles": (None, "core.EnvVarSource.fileKeyRef"),
    "HostnameOverride": (None, "core.PodSpec.hostnameOverride"),
    "HPAConfigurableTolerance": (None, "autoscaling.HPAScalingRules.tolerance"),
    "ImageVolume": (None, "core.Volume.image"),
    "InPlacePodVerticalScaling": (33, "core.Container.resizePolicy core.EphemeralContainer.resizePolicy"),
    "JobManagedBy": (32, "Job:batch.JobSpec.managedBy"),
    "JobSuccessPolicy": (31, "Job:batch.JobSpec.successPolicy"),
    "MatchLabelKeysInPodAffinity": (31, "core.PodAffinityTerm.matchLabelKeys core.PodAffinityTerm.mismatchLabelKeys"),
    "MaxUnavailableStatefulSet": (None, "apps.RollingUpdateStatefulSetStrategy.maxUnavailable"),
    "PodCertificateRequest": (None, "core.VolumeProjection.podCertificate"),
    "PodLevelResources": (34, "core.PodSpec.resources"),
    "PodObservedGenerationTracking": (34, "core.PodCondition.observedGeneration core.PodStatus.observedGeneration"),
    "PreferSameTrafficDistribution": (34, "discovery.EndpointHints.forNodes"),
    "RecoverVolumeExpansionFailure": (
        32,
        """PersistentVolumeClaim:core.PersistentVolumeClaimStatus.allocatedResources
        PersistentVolumeClaim:core.PersistentVolumeClaimStatus.allocatedResourceStatuses""",
    ),
    "RecursiveReadOnlyMounts": (31, "core.VolumeMount.recursiveReadOnly"),
    "ResourceHealthStatus": (None, "core.ContainerStatus.allocatedResourcesStatus"),
    "SELinuxChangePolicy": (33, "core.PodSecurityContext.seLinuxChangePolicy"),
    "ServiceTrafficDistribution": (31, "core.ServiceSpec.trafficDistribution"),
    "SupplementalGroupsPolicy": (33, "core.PodSecurityContext.supplementalGroupsPolicy"),
    "UserNamespacesSupport": (33, "core.PodSpec.hostUsers"),
    "VolumeAttributesClass": (
        34,
        """core.PersistentVolumeSpec.volumeAttributesClassName
        PersistentVolumeClaim:core.PersistentVolumeClaimSpec.volumeAttributesClassName
        PersistentVolumeClaim:core.PersistentVolumeClaimStatus.currentVolumeAttributesClassName
        PersistentVolumeClaim:core.PersistentVolumeClaimStatus.modifyVolumeStatus""",
    ),
}
# Earlier servers let these through in spite of their gates.
_DROPPED_SINCE = {
    "core.ContainerStatus.allocatedResourcesStatus": 33,
    "core.PersistentVolumeSpec.volumeAttributesClassName": 31,
    "resource.ResourceClaimStatus.deallocationRequested": 31,
}
DROPPED_WITH_HOLDER = ("core.Lifecycle.stopSignal", "core.Volume.image")
"""Gated fields that take more with them. Decoding leaves them for a rule in defaulting.py to drop."""

_BY_FIELD = {field: (gate, since) for gate, (since, fields) in _GATES.items() for field in fields.split()}


def closed_gate(kind: str, field: str, release: Release) -> str | None:
    """The gate that keeps a field such as `core.PodSpec.hostUsers` out of objects of this kind, if one does."""
    gate, since = _BY_FIELD.get(field) or _BY_FIELD.get(f"{kind}:{field}") or (None, None)
    is_off = since is None or release.minor < since
    return gate if is_off and release.minor >= _DROPPED_SINCE.get(field, 0) else None
