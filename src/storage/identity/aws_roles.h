/* Asks Amazon's Security Token Service (STS) for the temporary keys of a role. */
#ifndef STORAGE_AWS_ROLES_H
#define STORAGE_AWS_ROLES_H

#include "storage/identity/key_source.h"

typedef struct AwsRole {
    const char *arn;
    const char *session_name, *external_id; /* either may be NULL */
} AwsRole;

FoundKeys aws_role_by_keys(const KeySearch *search, AwsRole role, FoundKeys own);

/* The token is what Kubernetes, or another issuer that the role trusts, keeps in the file. */
FoundKeys aws_role_by_token(const KeySearch *search, AwsRole role, const char *token_file);

#endif
