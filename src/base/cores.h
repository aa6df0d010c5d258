/* How much of the machine this process may use. */
#ifndef BANP_BASE_CORES_H
#define BANP_BASE_CORES_H

/* The least CPU quota, in cores and rounded up, of the control groups that the file `membership` lists and of
 * those above them, which are mounted under `root`. INT_MAX if none has one. */
int banp_cgroup_cores(const char *membership, const char *root);

#endif
