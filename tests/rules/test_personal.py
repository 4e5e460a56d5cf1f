import random

import phonenumbers
import pytest

from stream.rules.personal import holds_personal_data

PERSONAL = """
Jane.Doe+shop@example.co.uk | jane＠example.com | jane%40example.com | jane@gmail | josé@correo.es
(212) 555-0123 | 212-555-0123 | 212.555.0123 | 555 123 4567 | 1-800-555-0199 | 2125550123
+1 212 555 0123 | +12125550123 | 212-555-0123x12 | 212-555-0123 10001 | 212+555+0123
+44 (0)20 7946 0958 | 0044 20 7946 0958 | 020 7946 0958 | 07700 900123 | 07400123456
030/1234567 | 01 42 68 53 00 | 06.12.34.56.78 | (02) 9876 5432 | ０３－１２３４－５６７８
电话13800138000 | phone 555-0123 | 4111111111111111 | 4111 1111 1111 1111 12/29
5555-5555-5555-4444 | 3782 822463 10005 | 2024 6011 1111 1111 1117
"""
PUBLIC = """
heart failure | covid-19 | react@18.2.0 | icon@2x.png | @handle | 2 @ 3.50
978-0-306-40615-7 | 9780306406157 | 0-306-40615-2 | 0306406152 | 978 0 306 40615 7 | 3161484100
4006381333931 | 036000291452 | 0 36000 29145 2 | 00012345678905 | 0012345678905
10.1016/j.gie.2010.01.069 | 10.1056/212-555-0123 | doi:10.1002/14651858.CD000996
PMID 18828453 | 18828453 27281977 | NCT01767311 | 2329-9185 | 7732-18-5 | 0378-1805-01
90915-10003 | 04152-31090 | AB-212-555-0123 | W10295370A | part 2125550123 | 11427566327
1990-2020 | 2018 2019 2020 2021 | 01/02/2020 - 03/04/2020 | 2020-01-02 10:30 | 02 03 2020
192.168.100.200 | 2010;72(2):272-278 | (2019) 123-1456 | 205/55 r16 | 02134-1234 | 1 000 000 000
4111 1111 1111 1112 | +2019 +2020 | call 2019-2020 | 1700000000
"""


def cases(table):
    return [case.strip() for line in table.strip().splitlines() for case in line.split("|")]


@pytest.mark.parametrize("text", cases(PERSONAL))
def test_addresses_phones_and_cards_are_personal(text):
    assert holds_personal_data(text)
    assert holds_personal_data(f"order for {text}, thanks")


@pytest.mark.parametrize("text", cases(PUBLIC))
def test_catalogue_numbers_and_dates_are_not(text):
    assert not holds_personal_data(text)


def example_mobile(region, style):
    number = phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE)
    return phonenumbers.format_number(number, style)


@pytest.mark.parametrize(
    "region",
    ["US", "GB", "DE", "FR", "NL", "CH", "SE", "AU", "JP", "KR", "CN", "IN", "BR", "RU", "TR"],
)
def test_a_mobile_number_is_personal_in_its_countrys_spellings(region):
    styles = phonenumbers.PhoneNumberFormat
    for style in (styles.NATIONAL, styles.INTERNATIONAL, styles.E164):
        assert holds_personal_data(example_mobile(region, style))


def test_no_random_barcode_or_isbn_is_personal():
    rng = random.Random(1)
    for _ in range(2000):
        digits = rng.choices(range(10), k=rng.choice([7, 11, 12, 13]))
        digits.append(-(3 * sum(digits[::-2]) + sum(digits[-2::-2])) % 10)
        assert not holds_personal_data("".join(map(str, digits))), digits
        digits = rng.choices(range(10), k=9)
        check = "0123456789X"[sum(n * digit for n, digit in enumerate(digits, 1)) % 11]
        assert not holds_personal_data("".join(map(str, digits)) + check), digits
