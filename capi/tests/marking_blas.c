// Extensions that print their names and do nothing else.

#include <stdio.h>

void daxpby_(void) { printf("%s ", __func__); }
void cblas_domatcopy(void) { printf("%s ", __func__); }
void dgemmtr_(void) { printf("%s ", __func__); }
