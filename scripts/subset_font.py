"""Cut Noto Sans SC down to what figure labels need: GB 2312, Latin, Greek and a few signs.

npm pack @expo-google-fonts/noto-sans-sc@0.4.3      # then unpack it
python scripts/subset_font.py package/400Regular/NotoSansSC_400Regular.ttf
"""

import sys

from fontTools import subset

from statlib.palette import FONT

gb2312 = "".join(
    bytes([row, cell]).decode("gb2312", errors="ignore")
    for row in range(0xA1, 0xF8)
    for cell in range(0xA1, 0xFF)
)
ranges = "--unicodes=20-17F,370-3FF,2010-2030,2190-2193,2212,2248,2264,2265"
subset.main([sys.argv[1], f"--text={gb2312}", ranges, "--no-hinting", f"--output-file={FONT}"])
