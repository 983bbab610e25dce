# Copies nvcc's PTX from the file INPUT to OUTPUT, with the oldest version and target that it needs.
#
# A toolkit stamps PTX with its own version, which older drivers refuse, and CUDA 13 knows no target
# before sm_75. The portable variants keep to PTX 8.0 (driver 525) and sm_60 (Pascal), as test/kernel
# checks. The one pragma that is newer is only a hint. The carry-less variants need PTX 9.3 and
# sm_80, but nvcc does not look into inline assembly, so any toolkit compiles them.
file(READ "${INPUT}" text)
if(text MATCHES "clmad\\.")
  set(needs "\n.version 9.3\n.target sm_80")
else()
  set(needs "\n.version 8.0\n.target sm_60")
endif()
string(REGEX REPLACE "\n\\.version [^\n]*\n\\.target [^\n]*" "${needs}" text "${text}")
string(REGEX REPLACE "\\.pragma \"used_bytes_mask[^\n]*" "" text "${text}")
file(WRITE "${OUTPUT}" "${text}")
