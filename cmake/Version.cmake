# Until 1.0, a release that changes the ABI raises the minor version, and so the SONAME.
set(PCEBENCH_ABI 0.3)
set(PCEBENCH_RELEASE ${PCEBENCH_ABI}.0)
