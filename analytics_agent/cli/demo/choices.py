"""What the synthetic shop draws from: places, goods, ways to pay, and what customers write."""

from datetime import datetime
from typing import NamedTuple


class City(NamedTuple):
    name: str
    state: str
    first_zip: int
    lat: float
    lng: float
    transit_days: int


class Category(NamedTuple):
    name: str | None
    english: str | None
    usual_price: int
    usual_weight_g: int


# Each table of choices maps a value to its weight.
CITIES = {
    City("sao paulo", "SP", 1000, -23.55, -46.63, 4): 26,
    City("guarulhos", "SP", 7000, -23.46, -46.53, 4): 7,
    City("campinas", "SP", 13000, -22.91, -47.06, 5): 9,
    City("rio de janeiro", "RJ", 20000, -22.91, -43.17, 11): 10,
    City("niteroi", "RJ", 24000, -22.88, -43.10, 11): 3,
    City("belo horizonte", "MG", 30100, -19.92, -43.94, 8): 8,
    City("uberlandia", "MG", 38400, -18.92, -48.28, 8): 4,
    City("salvador", "BA", 40000, -12.97, -38.50, 15): 4,
    City("recife", "PE", 50000, -8.05, -34.88, 15): 2,
    City("fortaleza", "CE", 60000, -3.73, -38.53, 17): 2,
    City("manaus", "AM", 69000, -3.12, -60.02, 21): 1,
    City("brasilia", "DF", 70000, -15.79, -47.88, 9): 3,
    City("goiania", "GO", 74000, -16.69, -49.26, 11): 2,
    City("curitiba", "PR", 80000, -25.43, -49.27, 8): 6,
    City("florianopolis", "SC", 88000, -27.60, -48.55, 10): 4,
    City("porto alegre", "RS", 90000, -30.03, -51.23, 11): 6,
}
CATEGORIES = {
    Category("cama_mesa_banho", "bed_bath_table", 80, 1500): 12,
    Category("beleza_saude", "health_beauty", 95, 500): 11,
    Category("esporte_lazer", "sports_leisure", 85, 900): 10,
    Category("moveis_decoracao", "furniture_decor", 70, 2200): 9,
    Category("informatica_acessorios", "computers_accessories", 90, 400): 8,
    Category("utilidades_domesticas", "housewares", 60, 1300): 8,
    Category("relogios_presentes", "watches_gifts", 150, 350): 6,
    Category("telefonia", "telephony", 40, 200): 5,
    Category("brinquedos", "toys", 85, 800): 5,
    Category("automotivo", "auto", 95, 1200): 5,
    Category("perfumaria", "perfumery", 90, 350): 4,
    Category("eletronicos", "electronics", 35, 300): 3,
    Category("papelaria", "stationery", 70, 900): 3,
    Category("moveis_escritorio", "office_furniture", 160, 9000): 2,
    Category("pc_gamer", None, 180, 1800): 2,
    Category(None, None, 75, 900): 3,
}
STATUSES = {
    "delivered": 940,
    "shipped": 20,
    "canceled": 17,
    "unavailable": 11,
    "processing": 6,
    "invoiced": 6,
}
PAYMENT_TYPES = {"credit_card": 75, "boleto": 20, "voucher": 2, "debit_card": 3}
INSTALLMENTS = {1: 34, 2: 16, 3: 14, 4: 9, 5: 7, 6: 6, 8: 6, 10: 7, 12: 1}
SCORES_ON_TIME = {1: 6, 2: 3, 3: 8, 4: 21, 5: 62}
SCORES_LATE = {1: 52, 2: 10, 3: 11, 4: 10, 5: 17}
PRAISE = (
    "Chegou antes do prazo e bem embalado.",
    "Ótima qualidade, compraria de novo.",
    'Igual à foto, nota "dez" para a loja!',
    "Gostei bastante.\nA entrega foi rápida, o preço é justo.",
    "Bom produto, mas o frete é caro.",
)
FAULTS = (
    "Veio com defeito e a loja não responde.",
    "Pedi duas unidades, recebi só uma.\nAguardo a outra.",
    "A cor é diferente do anúncio; material frágil.",
)
DELAYS = (
    "O prazo passou e ainda não recebi o pedido.",
    "Entrega muito atrasada.\n\nNinguém me avisou, quero o reembolso.",
    "Atraso de vários dias, o rastreio não atualiza.",
)
OPENING, CLOSING = datetime(2016, 12, 27), datetime(2018, 9, 3)
BLACK_FRIDAY = datetime(2017, 11, 24)
