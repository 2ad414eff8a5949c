/*
 * Gets the keys that Amazon keeps ready beside a container or a virtual machine. These services are
 * reached without any proxy. Each function finds nothing if its service is not there.
 */
#ifndef STORAGE_AWS_METADATA_H
#define STORAGE_AWS_METADATA_H

#include "storage/identity/key_source.h"

/* For a task of ECS, or a pod of EKS. */
FoundKeys aws_container_keys(const KeySearch *search);

/* For an instance of EC2, by the second version of its metadata service. */
FoundKeys aws_instance_keys(const KeySearch *search);

#endif
