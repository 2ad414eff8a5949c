#include "base/activity.h"

int64_t process_activity[ACTIVITIES];
