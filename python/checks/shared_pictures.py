"""What the shared pictures say. The labels are model-labelled, but for the two English words."""

from rendered_pages import KnownLine

# The label of page_11.jpg is a stack of lines at the left margin, by their height and their end.
LABEL = [
    ("纯臻营养护发素", 55, 302),
    ("产品信息/参数", 93, 173),
    ("（45元/每公斤，100公斤起订）", 124, 331),
    ("每瓶22元，1000瓶起订）", 154, 283),
    ("【品牌】：代加工方式/OEM ODM", 188, 300),
    ("【品名】：纯臻营养护发素", 218, 236),
    ("【产品编号】：YM-X-3011", 250, 242),
    ("【净含量】：220ml", 281, 182),
    ("【适用人群】：适合所有肤质", 312, 253),
    ("【主要成分】：鲸蜡硬脂醇、燕麦β-葡聚", 344, 345),
    ("糖、椰油酰胺丙基甜菜碱、泛醌", 376, 283),
    ("【主要功能】：可紧致头发磷层，从而达到", 406, 363),
    ("即时持久改善头发光泽的效果，给干燥的头", 437, 373),
    ("发足够的滋养", 468, 138),
]

KNOWN = {
    "ch_word_1.jpg": [KnownLine("韩国小馆", (10, 36), (346, 36))],
    "en_word_1.png": [KnownLine("JOINT", (0, 17), (114, 17))],
    "en_word_10.png": [KnownLine("PAIN", (0, 14), (73, 14))],
    "page_11.jpg": [
        *(KnownLine(text, (26, y), (end, y)) for text, y, end in LABEL),
        KnownLine("ODM OEM", (422, 233), (422, 308)),
        KnownLine("（成品包材）", (369, 379), (477, 379)),
    ],
    "scene_en_195.jpg": [
        KnownLine("iEXPERIENCE", (268, 182), (350, 210)),
        KnownLine("EXPERIENCE", (45, 258), (183, 260)),
        KnownLine("FIBRE HERE", (44, 285), (173, 291)),
        KnownLine("Open to Public.", (251, 270), (393, 293)),
        KnownLine("Free Admission.", (245, 300), (395, 322)),
    ],
}
