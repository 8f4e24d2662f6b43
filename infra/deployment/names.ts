const suffix = (clusterId: string): string => clusterId.toUpperCase().replaceAll('-', '_');

export const vpcBindingName = (clusterId: string): string => `VPC_${suffix(clusterId)}`;
export const requesterSecretName = (clusterId: string): string => `REQUESTER_${suffix(clusterId)}`;
export const accessSecretName = (clusterId: string): string => `ACCESS_${suffix(clusterId)}`;
